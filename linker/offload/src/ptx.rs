//! What PTX text says of itself: its directives, and the debug info that decides how it must be assembled.

/// The rest of each line that starts with a directive.
fn operands<'a>(ptx: &'a [u8], name: &str) -> impl Iterator<Item = &'a str> {
    let lines = ptx.split(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
    lines.filter_map(move |line| line.trim_start().strip_prefix(name))
}

fn words(operands: &str) -> impl Iterator<Item = &str> {
    let code = operands.split("//").next().unwrap_or_default();
    code.split([' ', '\t', ',', '\r']).filter(|word| !word.is_empty())
}

/// The first argument of the first line that starts with this directive.
pub fn directive<'a>(ptx: &'a [u8], name: &str) -> Option<&'a str> {
    operands(ptx, name).flat_map(words).next()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DebugInfo {
    None,
    /// Only `.loc` directives, which optimized code can have.
    Lines,
    /// DWARF. ptxas refuses to optimize any function of such a module.
    Full,
}

impl DebugInfo {
    pub fn of(ptx: &[u8]) -> Self {
        let target = operands(ptx, ".target").next().unwrap_or_default();
        if words(target).any(|word| word == "debug") {
            Self::Full
        } else if directive(ptx, ".file").is_some() {
            Self::Lines
        } else {
            Self::None
        }
    }

    /// Those of clang and nvcc, for ptxas and for the driver's compiler.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::None => &[],
            Self::Lines => &["--generate-line-info"],
            Self::Full => &["-g", "--dont-merge-basicblocks", "--return-at-end"],
        }
    }
}

/// LLVM marks the target `debug` for any compile unit that asks for DWARF, but writes none if all that unit's code was
/// inlined elsewhere. The mark would then cost all optimization, for nothing.
pub fn drop_idle_debug_mark(ptx: &mut Vec<u8>) {
    const MARK: &[u8] = b", debug\n";
    if DebugInfo::of(ptx) != DebugInfo::Full {
        return;
    }
    let has_dwarf = operands(ptx, ".section").flat_map(words).any(|name| name == ".debug_info");
    if !has_dwarf && let Some(start) = ptx.windows(MARK.len()).position(|text| text == MARK) {
        ptx.splice(start..start + MARK.len(), [b'\n']);
    }
}

/// What the PTX leaves for another module to define. Code that was dead asks for nothing.
pub fn external_names(ptx: &[u8]) -> Vec<&[u8]> {
    let declarations =
        ptx.split(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok()?.strip_prefix(".extern "));
    // Shared memory without a definition gets its size at launch.
    let names = declarations.filter(|line| !line.starts_with(".shared")).filter_map(|line| {
        let after_result = line.split_once(") ").map_or(line, |(_, rest)| rest);
        after_result.split(['(', '[', ';']).next()?.split_whitespace().next_back()
    });
    names.map(str::as_bytes).collect()
}
