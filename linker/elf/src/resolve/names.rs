//! The table of global names, with the state of each.

use crate::input::Name;
use hashbrown::hash_table::{Entry, HashTable};
use ingot_bitcode::symtab::Visibility;
use ingot_linker_common::ids::{FileId, SymbolId, Table};
use std::ops::{Index, IndexMut};

/// The best definition of a name so far. Indices count in the file's list of global symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    None,
    /// An archive member that is not loaded offers one.
    Lazy(FileId),
    Shared {
        file: FileId,
        index: u32,
    },
    /// In a native object or in bitcode.
    Regular {
        file: FileId,
        index: u32,
        strength: Strength,
    },
    /// By the script's assignment of this index.
    Assigned(u32),
}

/// A definition replaces any that is weaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Weak,
    Common,
    Strong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComdatOwner {
    Native,
    Bitcode,
    Gcc,
}

#[derive(Default)]
pub struct Global<'data> {
    pub name: &'data [u8],
    pub definition: Definition,
    /// The most restrictive among all mentions outside shared libraries.
    pub visibility: Visibility,
    /// A reference that is not weak has been seen, so an archive member that offers the name is loaded.
    pub wanted: bool,
    /// A loaded file uses the name.
    pub referenced: bool,
    /// A loaded native object or an option mentions it.
    pub visible_to_native: bool,
    /// A shared library defines or uses it, so a definition in the output must be visible at run time.
    pub in_library: bool,
    /// `--wrap` or `--defsym` changes what it means.
    pub redefined: bool,
    /// Bitcode defined it before LTO.
    pub was_bitcode: bool,
    /// The kind of file that supplies the comdat group of this name.
    pub comdat: Option<ComdatOwner>,
    hash: u64,
}

impl Global<'_> {
    pub fn restrict(&mut self, visibility: Visibility) {
        if visibility != Visibility::Default && self.visibility != Visibility::Hidden {
            self.visibility = visibility;
        }
    }

    /// Whether the output itself holds the definition.
    pub fn is_defined(&self) -> bool {
        matches!(self.definition, Definition::Regular { .. } | Definition::Assigned(_))
    }
}

pub struct Names<'data> {
    pub globals: Table<SymbolId, Global<'data>>,
    index: HashTable<SymbolId>,
}

impl<'data> Names<'data> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { globals: Vec::with_capacity(capacity).into(), index: HashTable::with_capacity(capacity) }
    }

    pub fn intern(&mut self, name: Name<'data>) -> SymbolId {
        let globals = &mut self.globals;
        match self.index.entry(name.hash, |&id| globals[id].name == name.bytes, |&id| globals[id].hash) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                *entry.insert(globals.add(Global { name: name.bytes, hash: name.hash, ..Global::default() })).get()
            }
        }
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.index.find(Name::new(name).hash, |&id| self.globals[id].name == name).copied()
    }
}

impl<'data> Index<SymbolId> for Names<'data> {
    type Output = Global<'data>;

    fn index(&self, id: SymbolId) -> &Global<'data> {
        &self.globals[id]
    }
}

impl IndexMut<SymbolId> for Names<'_> {
    fn index_mut(&mut self, id: SymbolId) -> &mut Self::Output {
        &mut self.globals[id]
    }
}
