//! Which options a snapshot holds. One list serves storing and repeating, so that nothing else is ever obeyed; and an
//! option that is in no list is refused, so that none is lost in silence.

use super::Options;
use super::kinds::BuildId;
use super::parse::find_option;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::{Storage, text};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// These shape the output, and touch no file.
const KEPT: &str = "m entry init fini undefined require-defined wrap undefined-glob defsym allow-multiple-definition \
    no-allow-multiple-definition no-undefined allow-shlib-undefined no-allow-shlib-undefined unresolved-symbols \
    warn-unresolved-symbols error-unresolved-symbols export-dynamic no-export-dynamic export-dynamic-symbol Bsymbolic \
    Bsymbolic-functions Bsymbolic-non-weak Bsymbolic-non-weak-functions Bno-symbolic pie no-pie shared emit-relocs filter \
    auxiliary soname dynamic-linker no-dynamic-linker rpath enable-new-dtags disable-new-dtags hash-style pack-dyn-relocs \
    gc-sections no-gc-sections icf keep-unique strip-all strip-debug discard-all discard-locals discard-none gnu-unique \
    no-gnu-unique compress-debug-sections package-metadata build-id eh-frame-hdr no-eh-frame-hdr relax no-relax \
    fix-cortex-a53-843419 no-fix-cortex-a53-843419 z image-base Ttext-segment section-start Ttext Tdata Tbss nmagic omagic \
    no-nmagic rosegment no-rosegment sort-section check-sections no-check-sections call-graph-profile-sort \
    no-call-graph-profile-sort default-symver dynamic-list-data dynamic-list-cpp-new dynamic-list-cpp-typeinfo Bgroup \
    audit depaudit spare-dynamic-tags compress-sections gdb-index no-gdb-index debug-names no-debug-names execute-only \
    no-execute-only unique shuffle-sections";
/// These name a file of text, which is stored in place of the name.
const WITH_TEXT: &str = "dynamic-list export-dynamic-symbol-list version-script retain-symbols-file symbol-ordering-file call-graph-ordering-file";
/// These have had their effect on the stored inputs, or have none on the output.
const NOT_STORED: &str = "library library-path sysroot Bstatic Bdynamic as-needed no-as-needed whole-archive no-whole-archive \
    start-lib end-lib push-state pop-state dependent-libraries no-dependent-libraries format output d undefined-version \
    no-undefined-version warn-symbol-ordering no-warn-symbol-ordering orphan-handling fat-lto-objects no-fat-lto-objects \
    rlib-lto no-rlib-lto cuda-path ptxas no-cubin llvm-library why-inline no-warn-mismatch plugin-opt mllvm \
    thinlto-cache-dir thinlto-cache-policy save-temps threads no-threads time error-limit fatal-warnings no-fatal-warnings \
    trace trace-symbol print-gc-sections no-print-gc-sections print-icf-sections no-print-icf-sections \
    why-live why-extract lto-report time-trace \
    time-trace-granularity reproduce Map print-map cref print-memory-usage dependency-file v store-bitcode \
    start-group demangle no-warn-execstack warn-common apply-dynamic-relocs no-ld-generated-unwind-info color-diagnostics \
    hash-size plugin O flavor lto opt-remarks-filename opt-remarks-passes opt-remarks-format opt-remarks-with-hotness \
    opt-remarks-hotness-threshold copy-dt-needed-entries no-copy-dt-needed-entries rpath-link remap-inputs \
    remap-inputs-file no-warn-common force-group-allocation no-warnings no-demangle warn-execstack error-execstack \
    no-error-execstack warn-rwx-segments no-warn-rwx-segments error-rwx-segments no-error-rwx-segments warn-textrel \
    warn-once no-color-diagnostics warn-constructors print-map-locals no-accept-unknown-input-arch relax-gp \
    no-relax-gp pic-veneer target1-rel target1-abs target2 no-enum-size-warning compress-fatbin rocm-path \
    device-lib-path in-implib out-implib";

fn spelling(name: &str) -> Vec<u8> {
    format!("{}{name}", if name.len() == 1 { "-" } else { "--" }).into_bytes()
}

/// The word of the list that names the same option.
fn find_in(list: &'static str, name: &str) -> Option<&'static str> {
    let first_name =
        |name| find_option(&spelling(name)).filter(|(_, value)| value.is_none()).map(|(spec, _)| spec.name());
    let wanted = first_name(name)?;
    list.split_whitespace().find(|&listed| first_name(listed) == Some(wanted))
}

/// Each option of the command line that the linker itself interprets, with its value.
fn given(options: &Options) -> Vec<(&'static str, Option<&[u8]>)> {
    let mut words = options.words.iter().map(Vec::as_slice);
    let mut found = Vec::new();
    while let Some(word) = words.next() {
        if let [b'-', _, ..] = word
            && let Some((spec, attached)) = find_option(word)
        {
            let value = if attached.is_none() && spec.needs_value() { words.next() } else { attached };
            found.push((spec.name(), value));
        }
    }
    found
}

/// Fails early if the link could not be repeated.
pub fn check_storable(options: &Options) -> Result<()> {
    if options.store_bitcode.is_none() {
        return Ok(());
    }
    let given = given(options).into_iter();
    let refused =
        given.filter(|(name, _)| [KEPT, WITH_TEXT, NOT_STORED].iter().all(|list| find_in(list, name).is_none()));
    Error::unless_empty(refused.map(|(name, _)| cannot_be_used(&String::from_utf8_lossy(&spelling(name)))).collect())
}

fn cannot_be_used(what: &str) -> Diagnostic {
    Diagnostic::new(format!("--store-bitcode and {what} cannot be used together"))
}

pub fn stored_options(
    options: &Options,
    storage: &Storage,
    find_script: impl Fn(&Path) -> PathBuf,
) -> Result<Vec<(String, Option<Vec<u8>>)>> {
    let mut stored = Vec::new();
    for (name, value) in given(options) {
        if let Some(name) = find_in(KEPT, name) {
            stored.push((name.to_owned(), value.map(Vec::from)));
        } else if let Some(name) = find_in(WITH_TEXT, name)
            && let Some(path) = value.map(OsStr::from_bytes)
        {
            // The ordering files and the list of retained symbols are not searched for.
            let path = if name.ends_with("-file") { path.into() } else { find_script(path.as_ref()) };
            let cannot_open = |error| Diagnostic::new(format!("cannot open {}: {error}", path.display()));
            let bytes = storage.open(&path).map_err(cannot_open)?;
            stored.push((name.to_owned(), Some(text::decode(bytes))));
        }
    }
    if options.build_id != BuildId::None && stored.iter().all(|(name, _)| name != "build-id") {
        stored.push(("build-id".into(), None));
    }
    Ok(stored)
}

/// The command line for stored options. `add_file` gives a name to some contents.
pub fn replay_arguments(
    stored: Vec<(String, Option<Vec<u8>>)>,
    mut add_file: impl FnMut(&str, Vec<u8>) -> Vec<u8>,
) -> Result<Vec<Vec<u8>>> {
    // The link that stored them has already warned about names that are missing.
    let mut words = vec![spelling("undefined-version"), spelling("no-warn-symbol-ordering")];
    for (name, value) in stored {
        let is_in = |list: &str| list.split_whitespace().any(|listed| listed == name);
        let needs_value = find_option(&spelling(&name)).is_some_and(|(spec, _)| spec.needs_value());
        match value {
            Some(text) if is_in(WITH_TEXT) => words.extend([spelling(&name), add_file(&name, text)]),
            Some(value) if is_in(KEPT) && needs_value => words.extend([spelling(&name), value]),
            Some(value) if is_in(KEPT) && name.len() > 1 => words.push([spelling(&name), vec![b'='], value].concat()),
            None if is_in(KEPT) && !needs_value => words.push(spelling(&name)),
            _ => return Err(Diagnostic::new(format!("the stored option {name:?} is not one that Ingot stores")).into()),
        }
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_is_an_option() {
        for list in [KEPT, WITH_TEXT, NOT_STORED] {
            for name in list.split_whitespace() {
                assert_eq!(find_in(list, name), Some(name));
            }
        }
    }
}
