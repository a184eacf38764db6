//! Symbol names as the programmer wrote them.

/// Demangles a Rust or C++ name; any other name comes back as it is.
pub fn demangle(name: &[u8]) -> String {
    let text = String::from_utf8_lossy(name);
    // Legacy Rust names are valid C++ names too, but only they end in a hash.
    if (text.starts_with("_R") || text.contains("17h"))
        && let Ok(rust) = rustc_demangle::try_demangle(&text)
    {
        return format!("{rust:#}");
    }
    if text.starts_with("_Z")
        && let Some(cpp) = cpp_demangle::Symbol::new(name).ok().and_then(|symbol| symbol.demangle().ok())
    {
        return cpp;
    }
    text.into_owned()
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn each_language_reads_as_its_source() {
        assert_eq!(demangle(b"_ZN2ns3addEii"), "ns::add(int, int)");
        assert_eq!(demangle(b"_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        assert_eq!(demangle(b"main"), "main");
        assert_eq!(demangle(b"i"), "i");
    }
}
