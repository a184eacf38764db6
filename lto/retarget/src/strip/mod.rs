//! Splits a link into what a stripped program may hold, and a debug part that gives the rest back.
//!
//! `strip` cannot see into stored bitcode: all it can do is remove a section. So the section that stays has no debug
//! info and an alias for each local name, and links to the same code. The debug part stores little twice: for a native
//! object the bytes that differ, and for bitcode without debug info only the names.

mod aliases;
mod bitcode;
mod debug_part;
mod metadata;
mod object;

pub use debug_part::restore;

use aliases::Aliases;
use bitcode::StrippedModule;
use debug_part::Original;
use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{assembly_identifiers, is_bitcode, is_runtime_function};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_elf::snapshot::{File, Role, Snapshot};
use object::Object;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// These options hold a list of symbols, which may be local ones.
const SYMBOL_LISTS: [&str; 2] = ["symbol-ordering-file", "retain-symbols-file"];
/// These may name a hidden symbol.
const SYMBOL_OPTIONS: [&str; 8] =
    ["entry", "init", "fini", "undefined", "require-defined", "wrap", "defsym", "keep-unique"];
/// The linker looks for these without being told to.
const DEFAULT_SYMBOLS: [&[u8]; 3] = [b"_start", b"_init", b"_fini"];

pub struct Stripped {
    pub snapshot: Snapshot,
    pub had_debug_info: bool,
    aliases: Aliases,
    /// How to get each input back.
    originals: Vec<Original>,
}

enum Input<'a> {
    Bitcode(StrippedModule),
    Object(Object<'a>),
    Library,
    /// An archive member in a dialect that Ingot does not read. Only `--gpu-arch` could miss it.
    Opaque,
}

pub fn strip(whole: &Snapshot) -> Result<Stripped> {
    let context = Context::default();
    let mut inputs = Error::gather(whole.files.par_iter().map(|file| open(&context, file)).collect::<Vec<_>>())?;
    let private = private_globals(&context, whole, &inputs);
    // On one thread, so that aliases are numbered in a fixed order.
    let mut aliases = Aliases::default();
    let mut global_names = FxHashSet::default();
    for input in &mut inputs {
        match input {
            Input::Bitcode(module) => {
                module.hide_names(&context, &private, &mut aliases);
                global_names.extend(module.global_names(&context));
            }
            Input::Object(object) => {
                object.hide_names(&mut aliases);
                global_names.extend(object.global_names());
            }
            Input::Library | Input::Opaque => {}
        }
    }
    let mut options = whole.options.clone();
    for (name, value) in &mut options {
        if let Some(list) = value
            && SYMBOL_LISTS.contains(&name.as_str())
        {
            *list = hide_listed_names(list, &aliases, &global_names);
        }
    }
    let had_debug_info = inputs.iter().any(Input::had_debug_info);
    let written = inputs.into_par_iter().zip(&whole.files).map(|(input, file)| input.write(&context, file));
    let (files, originals) = written.unzip();
    Ok(Stripped { snapshot: Snapshot { machine: whole.machine, options, files }, had_debug_info, aliases, originals })
}

impl Stripped {
    /// `None` if the link's output shows nothing of what the debug part would hold.
    pub fn debug_part(&self, whole: &Snapshot) -> Option<Vec<u8>> {
        let last_discard = whole.options.iter().rfind(|(name, _)| name.starts_with("discard-"));
        let has_local_symbols = last_discard.is_none_or(|(name, _)| name != "discard-all");
        let is_stripped = whole.has_option("strip-all") || whole.has_option("strip-debug");
        if is_stripped || !has_local_symbols && !self.had_debug_info {
            return None;
        }
        Some(debug_part::write(whole, &self.snapshot, &self.aliases, &self.originals))
    }
}

/// Makes a link's output as stripped as the program that it replaces.
pub fn strip_output(snapshot: &mut Snapshot, keeps_symbols: bool) {
    snapshot.files.retain(|file| !file.bytes.is_empty());
    if keeps_symbols {
        snapshot.options.push(("strip-debug".into(), None));
    } else {
        snapshot.options.retain(|(name, _)| name != "emit-relocs");
        snapshot.options.push(("strip-all".into(), None));
    }
}

fn open<'a>(context: &Context, file: &'a File) -> Result<Input<'a>> {
    let input = match file.role {
        Role::Library | Role::LibraryAsNeeded => Some(Input::Library),
        _ if is_bitcode(&file.bytes) => StrippedModule::read(context, &file.bytes).map(Input::Bitcode),
        _ => Object::parse(&file.bytes).map(Input::Object),
    };
    match input {
        Some(input) => Ok(input),
        None if file.role == Role::DeviceMember => Ok(Input::Opaque),
        None => {
            let problem = format!("the stored input {} is neither ELF nor bitcode, or is damaged", file.name);
            Err(Diagnostic::new(problem).remedy("compile and link the program again").into())
        }
    }
}

impl Input<'_> {
    fn had_debug_info(&self) -> bool {
        match self {
            Self::Bitcode(module) => module.had_debug_info,
            Self::Object(object) => object.has_debug_info(),
            Self::Library | Self::Opaque => false,
        }
    }

    fn write(self, context: &Context, file: &File) -> (File, Original) {
        let (bytes, original) = match self {
            Self::Library => return (file.clone(), Original::Same),
            Self::Opaque => (Vec::new(), Original::Whole),
            Self::Object(object) => (object.write(), Original::Difference),
            Self::Bitcode(module) if module.lost_only_names() => (module.write(context), Original::Renamed),
            Self::Bitcode(module) => (module.write(context), Original::Whole),
        };
        // An archive member is named after its source.
        let name = if file.role == Role::Bitcode { "bitcode" } else { "object" };
        (File { role: file.role, name: name.into(), bytes }, original)
    }
}

/// The hidden definitions that only bitcode knows. Most are locals that the stored modules share.
fn private_globals<'a>(context: &'a Context, whole: &'a Snapshot, inputs: &[Input<'a>]) -> FxHashSet<&'a [u8]> {
    let mut private = FxHashSet::default();
    let mut known: FxHashSet<&[u8]> = DEFAULT_SYMBOLS.into_iter().collect();
    for (input, file) in inputs.iter().zip(&whole.files) {
        match input {
            Input::Bitcode(module) if file.role == Role::Bitcode => {
                private.extend(module.hidden_definitions(context));
                known.extend(module.fixed_names.iter().map(|&name| context.text(name)));
            }
            Input::Bitcode(module) => known.extend(module.global_names(context)),
            Input::Object(object) => known.extend(object.global_names()),
            Input::Library | Input::Opaque => {}
        }
    }
    for (_, value) in whole.options.iter().filter(|(name, _)| SYMBOL_OPTIONS.contains(&name.as_str())) {
        known.extend(assembly_identifiers(value.as_deref().unwrap_or_default()));
    }
    private.retain(|name| {
        let unwrapped = name.strip_prefix(b"__wrap_").or(name.strip_prefix(b"__real_")).unwrap_or(name);
        !known.contains(name) && !known.contains(unwrapped) && !is_runtime_function(name) && !name.contains(&b'@')
    });
    private
}

/// A name that the link does not define may be that of an inlined local, so it goes.
fn hide_listed_names(list: &[u8], aliases: &Aliases, global_names: &FxHashSet<&[u8]>) -> Vec<u8> {
    let mut hidden = Vec::new();
    let list = ingot_files::text::decode(list);
    for name in list.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii) {
        if global_names.contains(name) {
            hidden.extend(name);
            hidden.push(b'\n');
        }
        if let Some(alias) = aliases.find(name) {
            hidden.extend(alias);
            hidden.push(b'\n');
        }
    }
    hidden
}
