//! The numbers, strings and lists of which stored bitcode is made.

use miniz_oxide::{deflate, inflate};

const COMPRESSION_LEVEL: u8 = 6;

/// Each option's name and value.
pub type Options = Vec<(String, Option<Vec<u8>>)>;

pub fn put_number(out: &mut Vec<u8>, number: usize) {
    out.extend((number as u64).to_le_bytes());
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len());
    out.extend(bytes);
}

pub fn put_packed(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len());
    put_bytes(out, &deflate::compress_to_vec(bytes, COMPRESSION_LEVEL));
}

pub fn put_options(out: &mut Vec<u8>, options: &Options) {
    put_number(out, options.len());
    for (name, value) in options {
        put_bytes(out, name.as_bytes());
        put_number(out, value.is_some().into());
        if let Some(value) = value {
            put_bytes(out, value);
        }
    }
}

/// Compressed bytes, which can be unpacked later on any thread.
pub struct Packed<'a> {
    size: usize,
    deflated: &'a [u8],
}

impl Packed<'_> {
    pub fn unpack(&self) -> Option<Vec<u8>> {
        inflate::decompress_to_vec_with_limit(self.deflated, self.size).ok().filter(|bytes| bytes.len() == self.size)
    }
}

/// What is left to read. Each method returns `None` if that is not well formed.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn number(&mut self) -> Option<usize> {
        u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?).try_into().ok()
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.to_vec()).ok()
    }

    pub fn packed(&mut self) -> Option<Packed<'a>> {
        Some(Packed { size: self.number()?, deflated: self.bytes()? })
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    pub fn options(&mut self) -> Option<Options> {
        self.list(|fields| {
            let name = fields.text()?;
            let value = if fields.number()? == 0 { None } else { Some(fields.bytes()?.to_vec()) };
            Some((name, value))
        })
    }
}
