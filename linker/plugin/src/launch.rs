//! Stands between clang and a GNU linker. `clang -flto` always names LLVM's plugin, and has no flag to name another.

use crate::settings::is_linker_option;
use ingot_diagnostics::Result;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

/// A linker's arguments with `plugin` in place of any other, and Ingot's own options turned into plugin options.
pub fn with_our_plugin(arguments: Vec<OsString>, plugin: &Path) -> Result<Vec<OsString>> {
    let mut rewritten = vec!["-plugin".into(), plugin.into()];
    let mut words = ingot_files::response::expand(arguments)?.into_iter();
    while let Some(word) = words.next() {
        match word.strip_prefix(b"--").or_else(|| word.strip_prefix(b"-")) {
            Some(b"plugin") => {
                words.next();
            }
            Some(option) if option.starts_with(b"plugin=") => {}
            Some(option) if word.starts_with(b"--") && is_linker_option(option) => {
                rewritten.push(OsString::from_vec([b"-plugin-opt=", option].concat()));
            }
            _ => rewritten.push(OsString::from_vec(word)),
        }
    }
    Ok(rewritten)
}
