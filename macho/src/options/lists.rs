//! The files that options name: one symbol or path to a line.

use std::path::Path;

/// The lines that are not empty, without their line ends or a byte order mark.
pub fn read_lines(path: &Path) -> Result<Vec<Vec<u8>>, String> {
    let text = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let text = ingot_files::response::decode(text);
    Ok(text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).map(Vec::from).collect())
}

/// The names in a list of symbols, where `#` starts a comment and white space around a name means nothing.
pub fn read_names(path: &Path) -> Result<Vec<Vec<u8>>, String> {
    let lines = read_lines(path)?;
    let names = lines.iter().filter_map(|line| line.split(|&byte| byte == b'#').next()).map(<[u8]>::trim_ascii);
    Ok(names.filter(|name| !name.is_empty()).map(Vec::from).collect())
}
