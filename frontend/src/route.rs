//! Which linker a link goes to. clang's and rustc's links follow the same rule.

#[derive(Debug, PartialEq, Eq)]
pub enum Route<'a> {
    Elf,
    MachO,
    /// A GNU linker with Ingot's plugin: the one of this name or path, or else the target's default.
    Plugin(Option<&'a str>),
    /// The linker that `--ld-path` names does LTO by itself.
    AsNamed,
    /// The target's files are neither ELF nor Mach-O.
    Unsupported,
}

impl<'a> Route<'a> {
    /// `flags` are those of a compiler driver.
    pub fn choose(triple: &str, flags: impl Iterator<Item = &'a str> + Clone) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| triple.contains(part));
        let last = |prefix| flags.clone().filter_map(|flag| flag.strip_prefix(prefix)).last();
        let needs_no_plugin = |linker: &str| {
            let name = linker.rsplit('/').next().unwrap_or(linker);
            name.contains("lld") || name.contains("ingot")
        };
        // Builds ask for `-fuse-ld=lld` in order to get LTO, and Ingot takes lld's options. A path is a firm choice.
        let path = last("--ld-path=");
        let asked = path.or_else(|| last("-fuse-ld=")).filter(|linker| !needs_no_plugin(linker));
        let is_ours = is_linked_by_ingot(triple);
        match asked {
            None if path.is_some() => Self::AsNamed,
            _ if has(&["-apple-"]) => Self::MachO,
            _ if has(&["windows", "mingw", "cygwin", "uefi", "wasm", "aix"]) => Self::Unsupported,
            None if is_ours => Self::Elf,
            _ => Self::Plugin(asked),
        }
    }
}

/// Whether it has no operating system, as in `thumbv7em-none-eabi` and `riscv32-unknown-elf`.
pub fn is_bare_metal(triple: &str) -> bool {
    let is_neutral = |part| matches!(part, "none" | "unknown" | "pc" | "elf" | "eabi" | "eabihf" | "softfloat");
    triple.contains('-') && triple.split('-').skip(1).all(is_neutral)
}

fn is_linked_by_ingot(triple: &str) -> bool {
    let cpu = triple.split('-').next().unwrap_or_default();
    let is_big_endian = cpu.contains("eb") || cpu.ends_with("be");
    let is_known =
        matches!(cpu, "x86_64" | "aarch64") || ["arm", "thumb", "riscv"].iter().any(|it| cpu.starts_with(it));
    let has_short_pointers = triple.contains("x32") || triple.contains("ilp32");
    is_known && !is_big_endian && !has_short_pointers && (triple.contains("-linux") || is_bare_metal(triple))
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
        assert_eq!(route("riscv64gc-unknown-linux-gnu", &["-fuse-ld=lld"]), Route::Elf);
        assert_eq!(route("thumbv7em-unknown-none-eabihf", &[]), Route::Elf);
        assert_eq!(route("armeb-unknown-linux-gnueabi", &[]), Route::Plugin(None));
        assert_eq!(route("powerpc64le-unknown-linux-gnu", &["-fuse-ld=lld"]), Route::Plugin(None));
        assert_eq!(route(host, &["--ld-path=ld.lld-22"]), Route::AsNamed);
        assert_eq!(route("arm64-apple-macos13", &[]), Route::MachO);
        assert_eq!(route("wasm32-unknown-unknown", &[]), Route::Unsupported);
    }
}
