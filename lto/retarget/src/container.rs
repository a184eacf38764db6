//! The format of stored bitcode, which `docs/retargeting.md` describes. Users keep these: a later version may add to the
//! format only under a new number, and must go on reading the earlier ones.

use crate::fields::{Fields, put_bytes, put_number, put_options, put_packed};
use crate::strip::{self, Stripped};
use ingot_diagnostics::Result;
use ingot_elf::Machine;
use ingot_elf::snapshot::{DEBUG_SECTION, File, Role, SECTION, Section, Snapshot};
use rayon::prelude::*;
use twox_hash::XxHash3_128;

const MAGIC: &[u8; 8] = b"INGOTBC\0";
/// Version 1 has no debug part: its payload holds the debug info and the local names.
const VERSION: u32 = 2;

/// Their positions are their codes.
const MACHINES: [Machine; 2] = [Machine::X86_64, Machine::AArch64];
const ROLES: [Role; 6] =
    [Role::Object, Role::Bitcode, Role::Library, Role::LibraryAsNeeded, Role::Registration, Role::DeviceMember];

#[derive(Clone, Default)]
pub struct Header {
    /// The CPU that the program was retargeted to; empty if it is as first linked.
    pub cpu: String,
    /// The first link's level, as after `--lto-O`.
    pub level: String,
    /// The first link's CPU for functions that name none.
    pub default_cpu: String,
    /// In a side file, that of its program.
    pub build_id: Vec<u8>,
    /// In a container without a payload, the hash of the one that it belongs to.
    pub payload_hash: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Container {
    pub header: Header,
    /// Empty if it is in a side file.
    pub payload: Vec<u8>,
    /// Gives the payload back its debug info and local names. `None` if they are stripped, and empty if they are in a
    /// side file.
    pub debug_part: Option<Vec<u8>>,
    pub is_version_1: bool,
}

pub enum Fault {
    Foreign,
    Newer(u32),
    Damaged,
}

impl Container {
    pub fn new(header: Header, snapshot: &Snapshot) -> Result<Self> {
        Ok(Self::of_stripped(header, &strip::strip(snapshot)?, snapshot))
    }

    pub(crate) fn of_stripped(header: Header, stripped: &Stripped, whole: &Snapshot) -> Self {
        let (payload, debug_part) = rayon::join(|| payload(&stripped.snapshot), || stripped.debug_part(whole));
        Self { header, payload, debug_part, is_version_1: false }
    }

    /// What a program holds when this container is its side file.
    pub fn reference(&self) -> Self {
        let header = Header { build_id: Vec::new(), payload_hash: self.payload_hash(), ..self.header.clone() };
        Self { header, debug_part: self.debug_part.as_ref().map(|_| Vec::new()), ..Self::default() }
    }

    /// As a program holds it: the debug part has a section of its own, which `strip` removes.
    pub fn into_sections(mut self) -> Vec<Section> {
        let debug_part = self.debug_part.take();
        let mut sections = vec![Section { name: SECTION, contents: self.to_bytes() }];
        if debug_part.is_some() {
            let header = Header { payload_hash: self.payload_hash(), ..Header::default() };
            let contents = Self { header, debug_part, ..Self::default() }.to_bytes();
            sections.push(Section { name: DEBUG_SECTION, contents });
        }
        sections
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let Header { cpu, level, default_cpu, build_id, payload_hash } = &self.header;
        let mut body = Vec::new();
        for field in [cpu.as_bytes(), level.as_bytes(), default_cpu.as_bytes(), build_id, payload_hash, &self.payload] {
            put_bytes(&mut body, field);
        }
        put_bytes(&mut body, self.debug_part.as_deref().unwrap_or_default());
        [&MAGIC[..], &VERSION.to_le_bytes(), &hash(&body), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> std::result::Result<Self, Fault> {
        let (version, rest) =
            bytes.strip_prefix(MAGIC).ok_or(Fault::Foreign)?.split_first_chunk().ok_or(Fault::Damaged)?;
        match u32::from_le_bytes(*version) {
            version @ 1..=VERSION => Self::from_body(rest, version == 1).ok_or(Fault::Damaged),
            0 => Err(Fault::Damaged),
            newer => Err(Fault::Newer(newer)),
        }
    }

    fn from_body(bytes: &[u8], is_version_1: bool) -> Option<Self> {
        let (checksum, body) = bytes.split_first_chunk()?;
        if *checksum != hash(body) {
            return None;
        }
        let mut fields = Fields(body);
        let header = Header {
            cpu: fields.text()?,
            level: fields.text()?,
            default_cpu: fields.text()?,
            build_id: fields.bytes()?.to_vec(),
            payload_hash: fields.bytes()?.to_vec(),
        };
        let payload = fields.bytes()?.to_vec();
        let debug_part = if is_version_1 { &[] } else { fields.bytes()? };
        let debug_part = if debug_part.is_empty() { None } else { Some(debug_part.to_vec()) };
        // The checksum leaves out the version, and under a wrong one the last field would be left over.
        if !fields.0.is_empty() {
            return None;
        }
        Some(Self { header, payload, debug_part, is_version_1 })
    }

    /// The hash of its payload, wherever that is.
    pub fn payload_hash(&self) -> Vec<u8> {
        if self.payload.is_empty() { self.header.payload_hash.clone() } else { hash(&self.payload).into() }
    }

    /// The link, made whole by the debug part if there is one. `None` if either is not well formed.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let mut fields = Fields(&self.payload);
        let machine = *MACHINES.get(fields.number()?)?;
        let options = fields.options()?;
        let files = fields.list(|fields| Some((*ROLES.get(fields.number()?)?, fields.text()?, fields.packed()?)))?;
        let files =
            files.into_par_iter().map(|(role, name, packed)| Some(File { role, name, bytes: packed.unpack()? }));
        let snapshot = Snapshot { machine, options, files: files.collect::<Option<_>>()? };
        match &self.debug_part {
            Some(debug_part) => strip::restore(snapshot, debug_part),
            None => Some(snapshot),
        }
    }
}

fn payload(snapshot: &Snapshot) -> Vec<u8> {
    let mut payload = Vec::new();
    put_number(&mut payload, code_of(&MACHINES, &snapshot.machine));
    put_options(&mut payload, &snapshot.options);
    put_number(&mut payload, snapshot.files.len());
    payload.par_extend(snapshot.files.par_iter().flat_map_iter(|file| {
        let mut entry = Vec::new();
        put_number(&mut entry, code_of(&ROLES, &file.role));
        put_bytes(&mut entry, file.name.as_bytes());
        put_packed(&mut entry, &file.bytes);
        entry
    }));
    payload
}

fn hash(bytes: &[u8]) -> [u8; 16] {
    XxHash3_128::oneshot(bytes).to_le_bytes()
}

fn code_of<T: PartialEq>(codes: &[T], value: &T) -> usize {
    codes.iter().position(|known| known == value).expect("every value has a code")
}
