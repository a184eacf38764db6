//! The format of stored bitcode, which `docs/retargeting.md` describes. Users keep these: a later version may add to the
//! format only under a new number, and must go on reading this one.

use ingot_linker_core::Machine;
use ingot_linker_core::snapshot::{File, Role, Snapshot};
use miniz_oxide::{deflate, inflate};
use rayon::prelude::*;
use twox_hash::XxHash3_128;

const MAGIC: &[u8; 8] = b"INGOTBC\0";
const VERSION: u32 = 1;
const COMPRESSION_LEVEL: u8 = 6;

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
    /// In a program whose bitcode is in a side file, the hash of that file's payload.
    pub payload_hash: Vec<u8>,
}

#[derive(Clone)]
pub struct Container {
    pub header: Header,
    /// Empty if it is in a side file.
    pub payload: Vec<u8>,
}

pub enum Fault {
    Foreign,
    Newer(u32),
    Damaged,
}

impl Container {
    pub fn new(header: Header, snapshot: &Snapshot) -> Self {
        let mut payload = Vec::new();
        put_number(&mut payload, code_of(&MACHINES, &snapshot.machine));
        put_number(&mut payload, snapshot.options.len());
        for (name, value) in &snapshot.options {
            put_bytes(&mut payload, name.as_bytes());
            put_number(&mut payload, value.is_some().into());
            value.iter().for_each(|value| put_bytes(&mut payload, value));
        }
        put_number(&mut payload, snapshot.files.len());
        let packed: Vec<_> =
            snapshot.files.par_iter().map(|file| deflate::compress_to_vec(&file.bytes, COMPRESSION_LEVEL)).collect();
        for (file, packed) in snapshot.files.iter().zip(packed) {
            put_number(&mut payload, code_of(&ROLES, &file.role));
            put_bytes(&mut payload, file.name.as_bytes());
            put_number(&mut payload, file.bytes.len());
            put_bytes(&mut payload, &packed);
        }
        Self { header, payload }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let Header { cpu, level, default_cpu, build_id, payload_hash } = &self.header;
        let mut body = Vec::new();
        for field in [cpu.as_bytes(), level.as_bytes(), default_cpu.as_bytes(), build_id, payload_hash, &self.payload] {
            put_bytes(&mut body, field);
        }
        [&MAGIC[..], &VERSION.to_le_bytes(), &hash(&body), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        let (version, rest) =
            bytes.strip_prefix(MAGIC).ok_or(Fault::Foreign)?.split_first_chunk().ok_or(Fault::Damaged)?;
        match u32::from_le_bytes(*version) {
            VERSION => Self::from_body(rest).ok_or(Fault::Damaged),
            0 => Err(Fault::Damaged),
            newer => Err(Fault::Newer(newer)),
        }
    }

    fn from_body(bytes: &[u8]) -> Option<Self> {
        let (_, body) = bytes.split_first_chunk().filter(|(checksum, body)| **checksum == hash(body))?;
        let mut fields = Fields(body);
        let (cpu, level, default_cpu) = (fields.text()?, fields.text()?, fields.text()?);
        let (build_id, payload_hash) = (fields.bytes()?.to_vec(), fields.bytes()?.to_vec());
        Some(Self {
            header: Header { cpu, level, default_cpu, build_id, payload_hash },
            payload: fields.bytes()?.to_vec(),
        })
    }

    pub fn payload_hash(&self) -> Vec<u8> {
        hash(&self.payload).into()
    }

    /// `None` if the payload is not well formed.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let mut fields = Fields(&self.payload);
        let machine = *MACHINES.get(fields.number()?)?;
        let options = fields.list(|fields| {
            Some((fields.text()?, if fields.number()? == 0 { None } else { Some(fields.bytes()?.to_vec()) }))
        })?;
        let files = fields
            .list(|fields| Some((*ROLES.get(fields.number()?)?, fields.text()?, fields.number()?, fields.bytes()?)))?;
        let files = files.into_par_iter().map(|(role, name, size, packed)| {
            let bytes = inflate::decompress_to_vec_with_limit(packed, size).ok().filter(|bytes| bytes.len() == size)?;
            Some(File { role, name, bytes })
        });
        Some(Snapshot { machine, options, files: files.collect::<Option<_>>()? })
    }
}

fn hash(bytes: &[u8]) -> [u8; 16] {
    XxHash3_128::oneshot(bytes).to_le_bytes()
}

fn code_of<T: PartialEq>(codes: &[T], value: &T) -> usize {
    codes.iter().position(|known| known == value).expect("every value has a code")
}

fn put_number(out: &mut Vec<u8>, number: usize) {
    out.extend((number as u64).to_le_bytes());
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len());
    out.extend(bytes);
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn number(&mut self) -> Option<usize> {
        u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?).try_into().ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.to_vec()).ok()
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }
}
