//! Targets, assembly, named metadata and module flags of several modules.

use super::part::Part;
use ingot_bitcode::ir::{Context, Header, MdId, Name};
use ingot_diagnostics::{Diagnostic, Reporter, Result};

// How a module flag says that its values are merged.
const WARNING: u64 = 2;
const REQUIRE: u64 = 3;
const OVERRIDE: u64 = 4;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

pub fn merge(context: &Context, parts: &[Part], reporter: &Reporter) -> Result<Header> {
    let mut merged = Header {
        source_filename: b"ingot-merge".into(),
        triple: common("target triples", parts, |header| &header.triple, reporter),
        data_layout: common("data layouts", parts, |header| &header.data_layout, reporter),
        ..Header::default()
    };
    let flags_name = context.name("llvm.module.flags");
    let mut flags = Flags { context, reporter, entries: Vec::new() };
    for part in parts {
        merged.dialect = merged.dialect.max(part.module.header.dialect);
        merged.append_asm_of(&part.module.header);
        for (name, nodes) in &part.module.header.named_metadata {
            if *name == flags_name {
                for &flag in nodes {
                    flags.add(&part.name, flag)?;
                }
            } else {
                named(&mut merged, *name).extend(nodes);
            }
        }
    }
    if !flags.entries.is_empty() {
        *named(&mut merged, flags_name) = flags.finish(parts.len());
    }
    Ok(merged)
}

fn named(header: &mut Header, name: Name) -> &mut Vec<MdId> {
    let lists = &mut header.named_metadata;
    let position = lists.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
        lists.push((name, Vec::new()));
        lists.len() - 1
    });
    &mut lists[position].1
}

/// The first that any module states.
fn common(what: &str, parts: &[Part], text: fn(&Header) -> &String, reporter: &Reporter) -> String {
    let mut stated = parts.iter().map(|part| (&part.name, text(&part.module.header))).filter(|(_, it)| !it.is_empty());
    let Some((name, first)) = stated.next() else { return String::new() };
    if let Some((other_name, other)) = stated.find(|(_, other)| *other != first) {
        let warning = Diagnostic::new(format!("the modules have different {what}, and the result takes the first"));
        reporter.warn(&warning.place(format!("{first} in {name}")).place(format!("{other} in {other_name}")));
    }
    first.clone()
}

struct Flag<'a> {
    /// The behaviour, the key and the value.
    operands: [MdId; 3],
    source: &'a str,
    modules: usize,
}

struct Flags<'a> {
    context: &'a Context,
    reporter: &'a Reporter,
    entries: Vec<Flag<'a>>,
}

impl<'a> Flags<'a> {
    fn add(&mut self, source: &'a str, flag: MdId) -> Result<()> {
        let context = self.context;
        let operands = <[MdId; 3]>::try_from(context.tuple_operands(flag).collect::<Vec<_>>());
        let new = operands.map_err(|_| Diagnostic::new(format!("{source} has a malformed module flag")))?;
        let behaviour = |operands: [MdId; 3]| context.metadata_int(operands[0]).unwrap_or(0);
        let is_twin =
            |old: &&mut Flag<'_>| old.operands == new || old.operands[1] == new[1] && behaviour(new) != REQUIRE;
        let Some(entry) = self.entries.iter_mut().find(is_twin) else {
            self.entries.push(Flag { operands: new, source, modules: 1 });
            return Ok(());
        };
        entry.modules += 1;
        let old = entry.operands;
        let key = String::from_utf8_lossy(context.metadata_text(new[1]).unwrap_or_default());
        let disagreement = Diagnostic::new(format!("the modules disagree on the flag \"{key}\""));
        let disagreement = disagreement.place(format!("in {}", entry.source)).place(format!("in {source}"));
        let number = |operands: &[MdId; 3]| context.metadata_int(operands[2]);
        entry.operands = match (behaviour(old), behaviour(new)) {
            (ours @ (APPEND | APPEND_UNIQUE), theirs) if ours == theirs => {
                let mut members: Vec<MdId> = context.tuple_operands(old[2]).collect();
                let is_new =
                    |member: &MdId| ours == APPEND || context.tuple_operands(old[2]).all(|known| known != *member);
                members.extend(context.tuple_operands(new[2]).filter(is_new));
                [old[0], old[1], context.tuple(members)]
            }
            _ if old[2] == new[2] => old,
            (OVERRIDE, theirs) if theirs != OVERRIDE => old,
            (ours, OVERRIDE) if ours != OVERRIDE => new,
            (MAX, MAX | WARNING) | (WARNING, MAX) => std::cmp::max_by_key(old, new, number),
            (MIN, MIN | WARNING) | (WARNING, MIN) => std::cmp::min_by_key(old, new, number),
            (WARNING, WARNING) => {
                self.reporter.warn(&disagreement);
                old
            }
            _ => return Err(disagreement.remedy("compile them with the same options").into()),
        };
        Ok(())
    }

    /// A module without a flag that takes the minimum counts as zero.
    fn finish(self, modules: usize) -> Vec<MdId> {
        let context = self.context;
        let flags =
            self.entries.into_iter().map(|Flag { operands: [behaviour, key, mut value], modules: with_it, .. }| {
                if let Some(number) = context.metadata_constant(value)
                    && context.metadata_int(behaviour) == Some(MIN)
                    && with_it < modules
                {
                    value = context.constant_metadata(context.zero(context.constant(number).ty));
                }
                context.tuple([behaviour, key, value])
            });
        flags.collect()
    }
}
