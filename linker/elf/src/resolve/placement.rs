//! Tells LTO where a script puts the code of each bitcode file, so that optimization leaves it there.
//!
//! Files that the script's patterns tell apart are in different *classes*, and are never compiled into one object. All
//! that LTO makes of a file, such as clones, cold parts and strings, can then be placed as that file's.
//!
//! A function that the script sets apart has a *zone*: because of its file, or because its section is in another memory
//! region, in an overlay or under `NOCROSSREFS`. No code is inlined or merged between zones. A routine that must run from
//! RAM while flash is being erased would break in its caller, and so would its caller's code inside it.

use super::Resolved;
use crate::input::DefinedGlobal;
use crate::origin::Origin;
use crate::script::Script;
use ingot_linker_common::ids::FileId;
use ingot_lto_interface::Placement;
use object::elf;
use rayon::prelude::*;

const CODE: u32 = elf::SHF_ALLOC | elf::SHF_EXECINSTR;

impl Resolved<'_> {
    /// One for each source, or none if the script sets nothing apart.
    pub(super) fn placements(&self, sources: &[FileId]) -> Vec<Placement> {
        let script = self.script();
        let names_files = script.rules.iter().any(|rule| rule.names_files());
        let has_overlays = script.outputs.iter().any(|output| output.overlay.is_some());
        if !names_files && !has_overlays && script.regions.len() < 2 && script.prohibitions.is_empty() {
            return Vec::new();
        }
        let view_of =
            |origin: &Origin| -> Vec<bool> { script.rules.iter().flat_map(|it| it.view_of(origin)).collect() };
        let mut views = vec![view_of(&Origin::default())];
        let mut files = Vec::new();
        for (file, bitcode) in self.bitcode_files(sources) {
            let origin = &self.files[file].origin;
            let view = view_of(origin);
            let class = views.iter().position(|known| *known == view).unwrap_or(views.len());
            if class == views.len() {
                views.push(view);
            }
            files.push((origin, bitcode, class as u32));
        }
        let placements = files.into_par_iter().map(|(origin, bitcode, class)| {
            let functions = bitcode.definitions().iter().filter(|defined| defined.is_function);
            let zones = functions.map(|function| (function.name.clone(), zone(script, origin, function)));
            let mut zones: Vec<_> = zones.filter(|&(_, zone)| zone != 0).collect();
            zones.sort_unstable();
            // LLVM's outliner makes up such names.
            let unnamed = DefinedGlobal { name: b"OUTLINED".into(), is_local: true, is_function: true, section: None };
            Placement { class, zones, default_zone: zone(script, origin, &unnamed) }
        });
        placements.collect()
    }
}

/// Zero for ordinary code. Rules and output sections are numbered apart, by the lowest bit.
fn zone(script: &Script<'_>, origin: &Origin, function: &DefinedGlobal) -> u32 {
    let rule_for = |origin: Option<&Origin>| match &function.section {
        Some(section) => script.rule_for(origin, section, CODE, &[]),
        None => script.rule_for_compiled(origin, &[b".text.", &function.name[..]].concat(), b".text", CODE, &[]),
    };
    let Some(rule) = rule_for(Some(origin)) else { return 0 };
    if Some(rule) != rule_for(None) {
        return 2 * rule + 1;
    }
    let index = script.rules[rule as usize].output;
    let output = &script.outputs[index];
    let ordinary = script.rule_for(None, b".text", CODE, &[]).or_else(|| script.rule_for(None, b".text.", CODE, &[]));
    let ordinary = ordinary.map(|rule| script.rules[rule as usize].output);
    let region = |index: usize| script.outputs[index].region.and_then(|name| script.region_named(name));
    let is_restricted =
        script.prohibitions.iter().any(|it| it.from.contains(&output.name) || it.to.contains(&output.name));
    let is_apart = output.overlay.is_some() || is_restricted || region(index) != ordinary.and_then(region);
    if is_apart && Some(index) != ordinary { 2 * index as u32 + 2 } else { 0 }
}
