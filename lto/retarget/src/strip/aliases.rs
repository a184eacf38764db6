//! The numbered names that stand for local ones. Equal names get equal aliases, in every input.

use rustc_hash::FxHashMap;

/// Follows the name of a local that another module uses. The linker ignores it in a list of symbols.
const SUFFIX: &[u8] = b".llvm.";

#[derive(Default)]
pub struct Aliases {
    /// Each name and its alias, in the order of their first use.
    pub pairs: Vec<(Vec<u8>, Vec<u8>)>,
    positions: FxHashMap<Vec<u8>, usize>,
}

impl Aliases {
    pub fn of(&mut self, name: &[u8]) -> &[u8] {
        if !self.positions.contains_key(name) {
            let alias = match name.windows(SUFFIX.len()).position(|window| window == SUFFIX) {
                Some(end) => {
                    let stem = self.of(&name[..end]).to_vec();
                    [&stem, SUFFIX, self.pairs.len().to_string().as_bytes()].concat()
                }
                None => format!("ingot.local{}", self.pairs.len()).into_bytes(),
            };
            self.positions.insert(name.to_vec(), self.pairs.len());
            self.pairs.push((name.to_vec(), alias));
        }
        &self.pairs[self.positions[name]].1
    }

    pub fn find(&self, name: &[u8]) -> Option<&[u8]> {
        self.positions.get(name).map(|&position| &self.pairs[position].1[..])
    }
}
