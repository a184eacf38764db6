//! Hashes the sources that decide what a link produces, so that no build of Ingot takes another's cache entries.

use std::path::Path;
use std::{fs, io};
use twox_hash::XxHash3_128;

const SOURCES: [&str; 4] = ["src", "../passes/src", "../../bitcode/ir/src", "../../codegen"];

fn main() -> io::Result<()> {
    let mut hasher = XxHash3_128::new();
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=INGOT_SOURCE_HASH={:032x}", hasher.finish_128());
    Ok(())
}

fn hash_tree(folder: &Path, hasher: &mut XxHash3_128) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_tree(&path, hasher)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            hasher.write(&fs::read(path)?);
        }
    }
    Ok(())
}
