//! Demangles C++ names of the Itanium ABI, and spells them as GNU ld does (`c++filt --no-verbose`).
//!
//! The `extern "C++"` patterns of version scripts are written against that spelling, down to each space, so it decides
//! what a library exports. No crate has it, and the host's `__cxa_demangle` would make a link depend on the host.
//!
//! A name is parsed into a tree, in which a substitution is a second edge to an earlier node. Template parameters stay
//! symbolic until printing, because what one stands for depends on the path by which it is reached.

mod operators;
mod parse;
mod print;
mod tree;

/// `None` if the name is not a mangled one, or is too deep or too long once written out.
pub fn demangle(name: &str) -> Option<String> {
    let (tree, root) = parse::parse(name.strip_prefix("_Z")?)?;
    print::print(&tree, root)
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn hostile_names_are_refused() {
        assert_eq!(demangle(&format!("_Z1f{}i", "P".repeat(100_000))), None);
        assert_eq!(demangle(&format!("_ZN{}E", "1a".repeat(100_000))), None);
        // Each parameter holds the one before it twice.
        let doubling: String =
            "123456789ABCDEFGHIJKLMNOPQRSTUVWXY".chars().map(|it| format!("S_IS{it}_S{it}_E")).collect();
        assert_eq!(demangle(&format!("_Z1f1aIiES_IS0_S0_E{doubling}")), None);
        for name in ["_Z1fIT_EvT_", "_ZN1acvT_IS1_EEv", "_Z1fS0_", "_Z99999999999999999999999a", "_Z1é", "_Z"] {
            assert_eq!(demangle(name), None, "{name}");
        }
    }
}
