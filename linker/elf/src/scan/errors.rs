//! Explains references that cannot be satisfied, in terms of the user's files and functions.

use super::plan::ScanError;
use crate::arch::Arch;
use crate::program::{Place, Program, Relocation, without_suffix};
use ingot_diagnostics::{Diagnostic, demangle};
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::{FileId, Id, SectionId, SymbolId};
use ingot_linker_common::{Machine, RelocationError, hints};
use object::elf;
use rayon::prelude::*;

const MAX_PLACES: usize = 3;

#[derive(Clone, Copy)]
pub struct FailedRelocation {
    pub section: SectionId,
    pub relocation: Relocation,
    pub cause: ScanError,
}

/// One error for each symbol and cause, in order of first use: the undefined symbols, and all the rest.
pub fn explain<A: Arch>(program: &Program<'_>, failures: &[FailedRelocation]) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let groups = group_by_key(failures.iter().copied(), |failure| (failure.relocation.symbol, failure.cause));
    let options = program.options;
    let shown = if options.error_limit == 0 || options.warn_unresolved { usize::MAX } else { options.error_limit };
    let (undefined, refused): (Vec<_>, Vec<_>) = groups.into_iter().partition(|it| it[0].cause == ScanError::Undefined);
    let describe_all = |groups: Vec<Vec<FailedRelocation>>| {
        // Finding places and hints takes a search, which is wasted on errors that will only be counted.
        let errors = groups.par_iter().enumerate().map(|(index, group)| {
            if index < shown {
                Diagnostic { places: places(program, group), ..describe::<A>(program, &group[0]) }
            } else {
                Diagnostic::new(format!("cannot refer to {}", program.describe_symbol(group[0].relocation.symbol)))
            }
        });
        errors.collect()
    };
    (describe_all(undefined), describe_all(refused))
}

fn describe<A: Arch>(program: &Program<'_>, failure: &FailedRelocation) -> Diagnostic {
    let id = failure.relocation.symbol;
    let name = program.describe_symbol(id);
    let kind = A::relocation_name(failure.relocation.kind);
    let (output, flag) =
        if program.options.shared { ("a shared library", "-fPIC") } else { ("a PIE", "-fPIE, or link with -no-pie") };
    let (headline, remedy) = match failure.cause {
        ScanError::Undefined => return undefined(program, id),
        ScanError::UnknownType => match A::unsupported_feature(failure.relocation.kind) {
            Some(it) => (format!("{} are not supported, and {name} is reached by one", it.feature), it.remedy.into()),
            None => (format!("unknown relocation {kind} against {name}"), "rebuild the object".into()),
        },
        ScanError::Discarded => (
            format!("reference to {name}, which is in a discarded section"),
            if program.resolved.script().outputs.iter().any(|output| output.discards()) {
                "check the script's /DISCARD/".into()
            } else {
                "check that every copy of an inline function or template is built from the same source".into()
            },
        ),
        ScanError::NotPositionIndependent => {
            (format!("relocation {kind} against {name} cannot be used in {output}"), format!("recompile with {flag}"))
        }
        ScanError::ReadOnly => (
            format!("relocation {kind} against {name} would have to change a read-only section at run time"),
            "recompile with -fPIC, or pass -z notext".into(),
        ),
        ScanError::NoCopy => {
            (format!("{name} needs a copy relocation, which -z nocopyreloc forbids"), "recompile with -fPIC".into())
        }
        ScanError::Protected => (
            format!("{name} is protected in its shared library, so {kind} cannot reach it"),
            "recompile with -fPIC".into(),
        ),
        ScanError::ThreadLocalMismatch => (
            format!("{name} is thread-local in one file and not in another"),
            "declare it the same way everywhere".into(),
        ),
        ScanError::LocalExecOutsideExecutable => (
            format!("relocation {kind} against {name} works only within an executable"),
            "recompile with -fPIC and without -ftls-model=local-exec".into(),
        ),
    };
    Diagnostic::new(headline).remedy(remedy)
}

fn undefined(program: &Program<'_>, id: SymbolId) -> Diagnostic {
    let symbol = &program.symbols[id];
    let name = demangle(symbol.name);
    let qualifier = match symbol.visibility {
        elf::STV_DEFAULT => "",
        elf::STV_PROTECTED => "protected ",
        _ => "hidden ",
    };
    let is_defined =
        |&id: &SymbolId| program.symbols[id].place != Place::Undefined || program.resolved.names[id].was_bitcode;
    let defined = program.globals().map(SymbolId::at).filter(is_defined).map(|id| program.symbols[id].name);
    let remedy = hints::undefined_remedy(symbol.name, program.resolved.names[id].was_bitcode, defined);
    Diagnostic { remedy, ..Diagnostic::new(format!("undefined {qualifier}symbol: {name}")) }
}

fn places(program: &Program<'_>, failures: &[FailedRelocation]) -> Vec<String> {
    let mut places: Vec<String> = Vec::new();
    for (index, failure) in failures.iter().enumerate() {
        if places.len() >= MAX_PLACES {
            places.push(format!("referenced {} more times", failures.len() - index));
            break;
        }
        for place in referrers(program, failure.section, &failure.relocation) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
    }
    places
}

fn referrers(program: &Program<'_>, section: SectionId, relocation: &Relocation) -> Vec<String> {
    let resolved = program.resolved;
    let Some(object) = program.object_of(&program.sections[section]) else { return Vec::new() };
    let enclosing = object.symbols().iter().map(|&id| &program.symbols[id]).find(|symbol| {
        symbol.place == Place::Section(section)
            && !symbol.name.is_empty()
            && relocation.offset.wrapping_sub(symbol.value) < symbol.size
    });
    let within = match enclosing {
        Some(symbol) => demangle(without_suffix(symbol.name)),
        None => format!("{}+{:#x}", String::from_utf8_lossy(program.sections[section].name), relocation.offset),
    };
    let source = program.source_line(section, relocation.offset).map(|line| format!(", at {line}")).unwrap_or_default();
    let line = |file: FileId| format!("referenced by {}, in {within}{source}", resolved.files[file].name());
    let Some(compiled) = &resolved.bindings[object.file].compiled else { return vec![line(object.file)] };

    // Inlining moves a reference out of the file that made it, so the files that mention the name come first.
    let origin = program.origin(section).unwrap_or(object.file);
    let users: Vec<FileId> =
        resolved.users_of(relocation.symbol).filter(|&it| resolved.files[it].bitcode().is_some()).collect();
    if users.is_empty() || users.contains(&origin) {
        return vec![line(origin)];
    }
    let nearby: Vec<FileId> = users.iter().copied().filter(|file| compiled.sources.contains(file)).collect();
    let files = if nearby.is_empty() { users } else { nearby };
    files
        .into_iter()
        .take(MAX_PLACES)
        .map(|file| format!("referenced by {}, inlined into {within}{source}", resolved.files[file].name()))
        .collect()
}

#[cold]
pub fn describe_relocation_error<A: Arch>(
    program: &Program<'_>,
    section: SectionId,
    relocation: &Relocation,
    error: RelocationError,
) -> Diagnostic {
    let subject = format!(
        "relocation {} against {}",
        A::relocation_name(relocation.kind),
        program.describe_symbol(relocation.symbol)
    );
    let error = match error {
        RelocationError::OutsideSection => {
            Diagnostic::new(format!("{subject} lies outside its section")).remedy("rebuild the object")
        }
        RelocationError::UnexpectedCode => {
            Diagnostic::new(format!("{subject} is not on the code that the ABI prescribes for it"))
        }
        RelocationError::Misaligned { alignment } => {
            Diagnostic::new(format!("{subject} needs an alignment of {alignment} bytes"))
                .remedy("give the definition the type and alignment that its users declare")
        }
        RelocationError::Overflow { value, min, max } => Diagnostic::new(format!(
            "{subject} is out of range: {value} is not in [{min}, {max}]"
        ))
        .remedy(match A::MACHINE {
            Machine::Arm => "place the two closer together, or compile with -mlong-calls",
            Machine::RiscV32 | Machine::RiscV64 => "place the two closer together, or compile with -mcmodel=medany",
            _ => "a program larger than 2 GiB needs -mcmodel=medium or -mcmodel=large",
        }),
    };
    Diagnostic { places: referrers(program, section, relocation), ..error }
}
