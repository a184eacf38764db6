//! Carries a `.dwo` file at the end of its object, so that the cache and distributed links keep the two together.
//!
//! The object is followed by the file's contents, its name, the lengths of both, and a tag.

const TAG: &[u8; 8] = b"ingotdwo";

pub struct DwoFile {
    /// The path by which the object refers to it.
    pub name: String,
    pub contents: Vec<u8>,
}

pub fn attach(object: &mut Vec<u8>, name: &str, contents: &[u8]) {
    object.extend_from_slice(contents);
    object.extend_from_slice(name.as_bytes());
    object.extend((contents.len() as u64).to_le_bytes());
    object.extend((name.len() as u64).to_le_bytes());
    object.extend_from_slice(TAG);
}

/// Leaves an object without one as it is.
pub fn detach(object: &mut Vec<u8>) -> Option<DwoFile> {
    let rest = object.strip_suffix(TAG)?;
    let (rest, name_length) = rest.split_last_chunk()?;
    let (rest, length) = rest.split_last_chunk()?;
    let (rest, name) = rest.split_at(rest.len().checked_sub(u64::from_le_bytes(*name_length) as usize)?);
    let (rest, contents) = rest.split_at(rest.len().checked_sub(u64::from_le_bytes(*length) as usize)?);
    let file = DwoFile { name: String::from_utf8(name.to_vec()).ok()?, contents: contents.to_vec() };
    object.truncate(rest.len());
    Some(file)
}
