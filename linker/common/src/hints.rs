//! Guesses at what the user meant, for any object format.

use ingot_diagnostics::demangle;

/// What to try when nothing defines `wanted`. Names are without a platform's leading underscore.
pub fn undefined_remedy<'a>(
    wanted: &[u8],
    was_bitcode: bool,
    defined: impl Iterator<Item = &'a [u8]>,
) -> Option<String> {
    let readable = demangle(wanted);
    if was_bitcode {
        Some("LTO removed its definition before this use appeared; keep it with -Wl,-u".to_owned())
    } else if readable.contains("vtable for") {
        Some("define the class's first virtual function that is not inline".to_owned())
    } else {
        similar_definition(wanted, &readable, defined)
    }
}

/// Looks for a definition that differs by a typing slip or by `extern "C"`.
fn similar_definition<'a>(
    wanted: &[u8],
    readable: &str,
    mut defined: impl Iterator<Item = &'a [u8]>,
) -> Option<String> {
    let mangled_prefix = [format!("_Z{}", wanted.len()).as_bytes(), wanted].concat();
    let c_name = readable.split_once('(').map(|(name, _)| name.as_bytes());
    defined.find_map(|name| {
        let is_slip = || {
            (wanted.len() > 4 && name != wanted && name.len().abs_diff(wanted.len()) <= 1)
                && strsim::osa_distance(&String::from_utf8_lossy(name), &String::from_utf8_lossy(wanted)) == 1
        };
        if name.starts_with(&mangled_prefix) {
            Some(format!("{} is defined in C++; did you mean to declare it extern \"C\"?", demangle(name)))
        } else if Some(name) == c_name {
            Some(format!("{} is defined in C; did you mean to declare it extern \"C\"?", demangle(name)))
        } else if is_slip() {
            Some(format!("did you mean {}?", demangle(name)))
        } else {
            None
        }
    })
}

/// The known word that a misspelt one was most likely meant to be.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most_slips = word.len().div_ceil(4);
    let of_like_length = known.filter(|name| name.len().abs_diff(word.len()) <= most_slips);
    let (distance, name) = of_like_length.map(|name| (strsim::damerau_levenshtein(word, name), name)).min()?;
    (distance <= most_slips).then_some(name)
}
