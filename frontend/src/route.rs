//! Which linker a link goes to. clang's and rustc's links follow the same rule.

#[derive(Debug, PartialEq, Eq)]
pub enum Route<'a> {
    Elf,
    MachO,
    /// A GNU linker with Ingot's plugin: the one of this name or path, or else the target's default.
    Plugin(Option<&'a str>),
    /// The target's files are neither ELF nor Mach-O.
    Unsupported,
}

impl<'a> Route<'a> {
    /// `flags` are those of a compiler driver.
    pub fn choose(triple: &str, flags: impl Iterator<Item = &'a str> + Clone) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| triple.contains(part));
        let last = |prefix| flags.clone().filter_map(|flag| flag.strip_prefix(prefix)).last();
        // Builds ask for lld in order to get LTO. It loads no plugins, and Ingot takes its options.
        let asked = last("--ld-path=").or_else(|| last("-fuse-ld=")).filter(|linker| {
            let name = linker.rsplit('/').next().unwrap_or(linker);
            !name.contains("lld") && !name.contains("ingot")
        });
        let is_ours = matches!(triple.split('-').next(), Some("x86_64" | "aarch64"))
            && has(&["-linux"])
            && !has(&["x32", "ilp32"]);
        match asked {
            _ if has(&["-apple-"]) => Self::MachO,
            _ if has(&["windows", "mingw", "cygwin", "uefi", "wasm", "aix"]) => Self::Unsupported,
            None if is_ours => Self::Elf,
            _ => Self::Plugin(asked),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Route;

    #[test]
    fn the_target_and_the_last_flag_decide() {
        let route = |triple, flags: &'static [&str]| Route::choose(triple, flags.iter().copied());
        let host = "x86_64-pc-linux-gnu";
        assert_eq!(route(host, &["-O2"]), Route::Elf);
        assert_eq!(route(host, &["-fuse-ld=gold", "-fuse-ld=lld"]), Route::Elf);
        assert_eq!(route(host, &["--ld-path=/ingot/mold", "-fuse-ld=lld"]), Route::Plugin(Some("/ingot/mold")));
        assert_eq!(route("x86_64-pc-linux-gnux32", &[]), Route::Plugin(None));
        assert_eq!(route("riscv64gc-unknown-linux-gnu", &["-fuse-ld=lld"]), Route::Plugin(None));
        assert_eq!(route("arm64-apple-macos13", &[]), Route::MachO);
        assert_eq!(route("wasm32-unknown-unknown", &[]), Route::Unsupported);
    }
}
