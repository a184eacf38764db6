//! The notes that the linker writes: the processor features that all inputs support, and the build id.

use super::encoding::put_u32s;
use crate::arch::{Arch, PltStyle};
use crate::options::BuildId;
use crate::program::{LoadedObject, Program};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use object::read::elf::SectionHeader;
use object::{LittleEndian as LE, elf};
use rayon::prelude::*;

/// Where a GNU note's contents start.
pub const BUILD_ID_OFFSET: u64 = 16;

const NT_FDO_PACKAGING_METADATA: u32 = 0xCAFE_1A7E;

pub struct Notes {
    pub plt_style: PltStyle,
    pub properties: Vec<u8>,
    pub package: Vec<u8>,
    /// With zeros in place of a hash.
    pub build_id: Vec<u8>,
}

impl Notes {
    pub fn new<A: Arch>(program: &Program<'_>) -> Self {
        let claims = program.objects.par_iter().filter_map(|object| claimed_features::<A>(program, object));
        let shared_by_all = claims.reduce_with(|all, one| all & one).unwrap_or(0);
        let features = (shared_by_all | program.options.forced_features) & !program.options.denied_features;
        let mut property = Vec::new();
        for (kind, bits) in
            [(A::FEATURE_PROPERTY, features), (Some(elf::GNU_PROPERTY_X86_ISA_1_NEEDED), program.options.needed_isa)]
        {
            if let Some(kind) = kind.filter(|_| bits != 0) {
                put_u32s(&mut property, [kind, 4, bits, 0]);
            }
        }
        let properties =
            if property.is_empty() { Vec::new() } else { gnu_note(elf::NT_GNU_PROPERTY_TYPE_0, &property) };
        let build_id = match &program.options.build_id {
            BuildId::None => Vec::new(),
            BuildId::Hash(length) => gnu_note(elf::NT_GNU_BUILD_ID, &vec![0; *length]),
            BuildId::Fixed(bytes) => gnu_note(elf::NT_GNU_BUILD_ID, bytes),
        };
        let metadata = program.options.package_metadata.as_ref();
        let package =
            metadata.map_or(Vec::new(), |json| note(b"FDO\0", NT_FDO_PACKAGING_METADATA, &[json, &b"\0"[..]].concat()));
        let features = features | if program.options.ibt_plt { elf::GNU_PROPERTY_X86_FEATURE_1_IBT } else { 0 };
        let plt_style =
            PltStyle { features, signed: program.options.signed_plt, is_thumb: program.abi.arm.is_thumb_only };
        Self { package, plt_style, properties, build_id }
    }
}

/// Names the inputs that lack a feature, as options such as `-z bti-report` ask. The last word on each one counts.
pub fn report_missing_features<A: Arch>(program: &Program<'_>, reporter: &Reporter) -> Result<()> {
    let mut settled = 0;
    for &(feature, name, severity) in program.options.feature_reports.iter().rev() {
        let lacks = |object: &&LoadedObject<'_>| {
            claimed_features::<A>(program, object).is_some_and(|claimed| (claimed | settled) & feature == 0)
        };
        let problems = program.objects.iter().filter(lacks).map(|object| {
            Diagnostic::new(format!("{} is not marked as built for {name}", program.resolved.files[object.file].name()))
        });
        severity.report(problems.collect(), reporter)?;
        settled |= feature;
    }
    Ok(())
}

/// The features protect code, so an object with neither code nor a note, such as wrapped raw data, has no say.
fn claimed_features<A: Arch>(program: &Program<'_>, object: &LoadedObject<'_>) -> Option<u32> {
    let sections = || object.sections().map(|id| &program.sections[id]);
    match sections().position(|section| section.name == b".note.gnu.property") {
        // A note that cannot be read promises nothing.
        Some(index) => Some(read_features::<A>(object, index).unwrap_or(0)),
        None => sections().any(|section| section.has(elf::SHF_EXECINSTR) && section.size > 0).then_some(0),
    }
}

fn read_features<A: Arch>(object: &LoadedObject<'_>, index: usize) -> Option<u32> {
    let mut notes = object.elf.sections[index].notes(LE, object.elf.bytes).ok()??;
    let mut features = 0;
    while let Some(note) = notes.next().ok()? {
        let Some(mut properties) = note.gnu_properties(LE) else { continue };
        while let Some(property) = properties.next().ok()? {
            if Some(property.pr_type()) == A::FEATURE_PROPERTY {
                features |= property.data_u32(LE).ok()?;
            }
        }
    }
    Some(features)
}

fn gnu_note(kind: u32, contents: &[u8]) -> Vec<u8> {
    note(b"GNU\0", kind, contents)
}

fn note(owner: &[u8; 4], kind: u32, contents: &[u8]) -> Vec<u8> {
    let mut note = Vec::new();
    put_u32s(&mut note, [4, contents.len() as u32, kind]);
    note.extend(owner.iter().chain(contents));
    note.resize(note.len().next_multiple_of(4), 0);
    note
}
