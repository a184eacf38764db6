//! The keywords of `-z`.

use super::Options;
use super::kinds::Severity;
use super::values::{self, Outcome};
use crate::number::parse_number;
use ingot_linker_common::{Machine, hints};
use object::elf;

const BTI: u32 = elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI;
const GCS: u32 = 4;

type Switch = (&'static str, fn(&mut Options));
type Setting = (&'static str, fn(&mut Options, &[u8]) -> Outcome);

const SWITCHES: &[Switch] = &[
    ("now", |o| o.bind_now = true),
    ("lazy", |o| o.bind_now = false),
    ("relro", |o| o.relro = true),
    ("norelro", |o| o.relro = false),
    ("execstack", |o| o.executable_stack = true),
    ("noexecstack", |o| o.executable_stack = false),
    ("defs", |o| o.allow_undefined = Some(false)),
    ("undefs", |o| o.allow_undefined = Some(true)),
    ("muldefs", |o| o.allow_multiple_definitions = true),
    ("text", |o| o.text_relocations = false),
    ("notext", |o| o.text_relocations = true),
    ("textoff", |o| o.text_relocations = true),
    ("copyreloc", |o| o.copy_relocations = true),
    ("nocopyreloc", |o| o.copy_relocations = false),
    ("separate-code", |o| {
        o.separate_code = true;
        o.separate_segments = false;
    }),
    ("noseparate-code", |o| {
        o.separate_code = false;
        o.separate_segments = false;
    }),
    ("separate-loadable-segments", |o| {
        o.separate_code = true;
        o.separate_segments = true;
    }),
    ("keep-data-section-prefix", |o| o.keep_data_prefixes = true),
    ("nokeep-data-section-prefix", |o| o.keep_data_prefixes = false),
    ("keep-text-section-prefix", |o| o.keep_text_prefixes = true),
    ("nokeep-text-section-prefix", |o| o.keep_text_prefixes = false),
    ("dynamic-undefined-weak", |o| o.dynamic_undefined_weak = true),
    ("nodynamic-undefined-weak", |o| o.dynamic_undefined_weak = false),
    ("nognustack", |o| o.stack_segment = false),
    ("nodump", |o| o.dynamic_flags_1 |= elf::DF_1_NODUMP),
    ("loadfltr", |o| o.dynamic_flags_1 |= elf::DF_1_LOADFLTR),
    ("start-stop-gc", |o| o.start_stop_gc = true),
    ("nostart-stop-gc", |o| o.start_stop_gc = false),
    ("pack-relative-relocs", |o| o.pack_relative_relocations = true),
    ("nopack-relative-relocs", |o| o.pack_relative_relocations = false),
    ("ibt", |o| o.forced_features |= elf::GNU_PROPERTY_X86_FEATURE_1_IBT),
    ("force-ibt", |o| o.forced_features |= elf::GNU_PROPERTY_X86_FEATURE_1_IBT),
    ("shstk", |o| o.forced_features |= elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK),
    ("ibtplt", |o| o.ibt_plt = true),
    ("mark-plt", |o| o.marked_plt = true),
    ("nomark-plt", |o| o.marked_plt = false),
    ("x86-64-baseline", |o| o.needed_isa |= elf::GNU_PROPERTY_X86_ISA_1_BASELINE),
    ("x86-64-v2", |o| o.needed_isa |= elf::GNU_PROPERTY_X86_ISA_1_V2),
    ("x86-64-v3", |o| o.needed_isa |= elf::GNU_PROPERTY_X86_ISA_1_V3),
    ("x86-64-v4", |o| o.needed_isa |= elf::GNU_PROPERTY_X86_ISA_1_V4),
    ("rodynamic", |o| o.read_only_dynamic = true),
    ("globalaudit", |o| o.dynamic_flags_1 |= elf::DF_1_GLOBAUDIT),
    ("force-bti", |o| {
        o.forced_features |= BTI;
        o.feature_reports.insert(0, (BTI, "BTI", Severity::Warning));
    }),
    ("pac-plt", |o| {
        o.forced_features |= elf::GNU_PROPERTY_AARCH64_FEATURE_1_PAC;
        o.signed_plt = true;
    }),
    ("origin", |o| {
        o.dynamic_flags |= elf::DF_ORIGIN;
        o.dynamic_flags_1 |= elf::DF_1_ORIGIN;
    }),
    ("global", |o| o.dynamic_flags_1 |= elf::DF_1_GLOBAL),
    ("initfirst", |o| o.dynamic_flags_1 |= elf::DF_1_INITFIRST),
    ("interpose", |o| o.dynamic_flags_1 |= elf::DF_1_INTERPOSE),
    ("nodefaultlib", |o| o.dynamic_flags_1 |= elf::DF_1_NODEFLIB),
    ("nodelete", |o| o.dynamic_flags_1 |= elf::DF_1_NODELETE),
    ("nodlopen", |o| o.dynamic_flags_1 |= elf::DF_1_NOOPEN),
    // These ask for what is always done.
    ("combreloc", |_| {}),
    ("nocombreloc", |_| {}),
    ("rela", |_| {}),
    ("noextern-protected-data", |_| {}),
    ("nolrodata-after-bss", |_| {}),
    ("sectionheader", |_| {}),
    ("nocommon", |_| {}),
    ("nounique", |_| {}),
    ("nounique-symbol", |_| {}),
    ("noindirect-extern-access", |_| {}),
    ("nomemory-seal", |_| {}),
];

const SETTINGS: &[Setting] = &[
    ("max-page-size", |o, v| values::page_size(v).map(|size| o.max_page_size = Some(size))),
    ("common-page-size", |o, v| values::page_size(v).map(|size| o.common_page_size = Some(size))),
    ("stack-size", |o, v| parse_number(v).map(|size| o.stack_size = size)),
    ("start-stop-visibility", |o, v| {
        let kinds = [
            ("default", elf::STV_DEFAULT),
            ("protected", elf::STV_PROTECTED),
            ("hidden", elf::STV_HIDDEN),
            ("internal", elf::STV_HIDDEN),
        ];
        values::choice(v, &kinds).map(|visibility| o.start_stop_visibility = visibility)
    }),
    ("bti-report", |o, v| report(o, v, BTI, "BTI")),
    ("gcs-report", |o, v| report(o, v, GCS, "GCS")),
    ("cet-report", |o, v| {
        report(o, v, elf::GNU_PROPERTY_X86_FEATURE_1_IBT, "IBT")?;
        report(o, v, elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK, "SHSTK")
    }),
    ("gcs", |o, v| {
        let (forced, denied) = values::choice(v, &[("implicit", (0, 0)), ("always", (GCS, 0)), ("never", (0, GCS))])?;
        o.forced_features = o.forced_features & !GCS | forced;
        o.denied_features = denied;
        Ok(())
    }),
];

fn report(options: &mut Options, value: &[u8], feature: u32, name: &'static str) -> Outcome {
    let levels = [("none", Severity::Ignore), ("warning", Severity::Warning), ("error", Severity::Error)];
    options.feature_reports.push((feature, name, values::choice(value, &levels)?));
    Ok(())
}

pub fn names() -> impl Iterator<Item = &'static str> {
    SWITCHES.iter().map(|&(name, _)| name).chain(SETTINGS.iter().map(|&(name, _)| name))
}

pub fn apply(options: &mut Options, keyword: &[u8]) -> Outcome {
    let keyword = values::text(keyword)?;
    let (key, value) = keyword.split_once('=').unwrap_or((keyword, ""));
    let machine = match key {
        "ibt" | "force-ibt" | "shstk" | "cet-report" | "ibtplt" | "mark-plt" => Some(Machine::X86_64),
        _ if key.starts_with("x86-64-") => Some(Machine::X86_64),
        "force-bti" | "pac-plt" | "bti-report" | "gcs" | "gcs-report" => Some(Machine::AArch64),
        _ => None,
    };
    if let Some(machine) = machine {
        options.machine_keywords.push((key.to_owned(), machine));
    }
    if let Some((_, apply)) = SWITCHES.iter().find(|&&(name, _)| name == keyword) {
        apply(options);
        return Ok(());
    }
    if let Some((_, apply)) = SETTINGS.iter().find(|&&(name, _)| name == key) {
        return apply(options, value.as_bytes());
    }
    Err(match hints::nearest(key, names()) {
        Some(known) => format!("unknown keyword `{keyword}`; did you mean `{known}`?"),
        None => format!("keyword `{keyword}` is not supported"),
    })
}
