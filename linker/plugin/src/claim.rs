//! The bitcode files that the host offers, and their symbols in its terms.

use ingot_bitcode::read::File;
use ingot_bitcode::symtab::{Kind, State, Symbol, SymbolTable, Visibility};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::Storage;
use ingot_plugin_shim::api::{definition, kind, visibility};
use ingot_plugin_shim::wire::{self, Claim};
use object::read::archive::ArchiveFile;
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Files<'a> {
    storage: &'a Storage,
    /// By device and inode, since ar replaces files while it runs.
    mapped: FxHashMap<(u64, u64), &'a [u8]>,
    pub claimed: Vec<Claimed<'a>>,
}

pub struct Claimed<'a> {
    place: Place<'a>,
    pub bytes: &'a [u8],
    pub table: SymbolTable<'a>,
}

/// The host names only the file on disk, which may be an archive.
struct Place<'a> {
    path: PathBuf,
    container: &'a [u8],
    offset: u64,
}

impl<'a> Files<'a> {
    pub fn new(storage: &'a Storage) -> Self {
        Self { storage, mapped: FxHashMap::default(), claimed: Vec::new() }
    }

    pub fn claim(&mut self, claim: &Claim) -> Result<Vec<wire::Symbol>> {
        let path = as_path(&claim.path);
        let mut map = || {
            let identity = path.metadata().map(|metadata| (metadata.dev(), metadata.ino()))?;
            if let Some(&bytes) = self.mapped.get(&identity) {
                return Ok(bytes);
            }
            let bytes = self.storage.open(path)?;
            self.mapped.insert(identity, bytes);
            std::io::Result::Ok(bytes)
        };
        let container = map().map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
        let rest = container.get(claim.offset as usize..).unwrap_or_default();
        let bytes = rest.get(..claim.size as usize).unwrap_or(rest);
        let place = Place { path: path.to_owned(), container, offset: claim.offset };
        let table = SymbolTable::read(bytes).map_err(|error| {
            Diagnostic::new(format!("{}: {error}", place.name(&member_names(container)))).remedy("compile it again")
        })?;
        let symbols = table.symbols.iter().map(|symbol| describe(symbol, &table)).collect();
        self.claimed.push(Claimed { place, bytes, table });
        Ok(symbols)
    }

    /// The names of files for messages.
    pub fn names<'c>(&'c self, files: impl Iterator<Item = &'c Claimed<'a>>) -> Vec<String> {
        let mut archives = FxHashMap::default();
        let name = |Claimed { place, .. }: &Claimed<'a>| {
            place.name(archives.entry(place.container.as_ptr()).or_insert_with(|| member_names(place.container)))
        };
        files.map(name).collect()
    }
}

impl Place<'_> {
    fn name(&self, members: &FxHashMap<u64, &[u8]>) -> String {
        match members.get(&self.offset) {
            Some(member) => format!("{}({})", self.path.display(), as_path(member).display()),
            None => self.path.display().to_string(),
        }
    }
}

/// By the offset of their contents. A file that is no archive has none.
fn member_names(bytes: &[u8]) -> FxHashMap<u64, &[u8]> {
    let Ok(archive) = ArchiveFile::parse(bytes) else { return FxHashMap::default() };
    let members = archive.members().map_while(|member| member.ok());
    members.map(|member| (member.file_range().0, member.name())).collect()
}

impl Claimed<'_> {
    /// The sections that could have `__start_` and `__stop_` symbols. The linker does not say which of those are used.
    pub fn sections_with_bounds(&self) -> Vec<Vec<u8>> {
        let modules = File::read(self.bytes).map(|file| file.modules).unwrap_or_default();
        let sections =
            modules.iter().flat_map(|module| module.globals.iter().filter_map(|global| module.section(global)));
        let is_identifier = |name: &&[u8]| name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        sections.filter(is_identifier).map(Vec::from).collect()
    }
}

fn describe(symbol: &Symbol<'_>, table: &SymbolTable<'_>) -> wire::Symbol {
    let comdat = if symbol.state == State::Defined { symbol.comdat } else { None };
    wire::Symbol {
        name: symbol.name.to_vec(),
        comdat: comdat.map(|comdat| table.comdats[comdat as usize].to_vec()),
        definition: match (symbol.state, symbol.weak) {
            (State::Defined, false) => definition::STRONG,
            (State::Defined, true) => definition::WEAK,
            (State::Undefined, false) => definition::UNDEFINED,
            (State::Undefined, true) => definition::WEAK_UNDEFINED,
            (State::Common, _) => definition::COMMON,
        },
        kind: match symbol.kind {
            Kind::Function => kind::FUNCTION,
            Kind::Data | Kind::ThreadLocal => kind::VARIABLE,
            Kind::Unknown => kind::UNKNOWN,
        },
        visibility: match symbol.visibility {
            Visibility::Default => visibility::DEFAULT,
            Visibility::Protected => visibility::PROTECTED,
            Visibility::Hidden => visibility::HIDDEN,
        },
        // A common symbol needs some size to count as defined. The compiled object has the true one.
        size: (symbol.state == State::Common).into(),
    }
}

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
