//! Tells `--time` why partitions were rebuilt, by comparing the link with the last one of the same output.

use crate::cache::Miss;
use crate::key::Key;
use crate::record::{Fingerprint, Record};
use ingot_diagnostics::Reporter;
use ingot_lto_interface::Request;
use std::collections::HashSet;

const MOST_NAMES: usize = 8;

pub struct Reasons {
    /// A cause that affects every partition.
    general: Option<&'static str>,
    earlier_objects: HashSet<Key>,
    is_changed: Vec<bool>,
}

impl Reasons {
    pub fn new(now: &Fingerprint, earlier: Option<Record>, request: &Request<'_>, reporter: &Reporter) -> Self {
        let only = |cause| Self { general: Some(cause), earlier_objects: HashSet::new(), is_changed: Vec::new() };
        let Some(Record { fingerprint: before, objects, .. }) = earlier else {
            return only("partitions rebuilt: the cache knows no earlier link of this output");
        };
        if before.generator.program != now.generator.program {
            return only("partitions rebuilt: Ingot or libLLVM changed");
        }
        if before.options != now.options {
            return only("partitions rebuilt: options changed");
        }
        let known: HashSet<Key> = before.inputs.into_iter().collect();
        let is_changed: Vec<bool> = now.inputs.iter().map(|input| !known.contains(input)).collect();
        let changed = request.inputs.iter().zip(&is_changed).filter(|(_, changed)| **changed);
        let names: Vec<&str> = changed.map(|(input, _)| input.name).collect();
        if !names.is_empty() {
            let (shown, hidden) = names.split_at(names.len().min(MOST_NAMES));
            let rest = if hidden.is_empty() { String::new() } else { format!(" and {} more", hidden.len()) };
            reporter.remark(format!("changed since the last link: {}{rest}", shown.join(", ")));
        }
        Self { general: None, earlier_objects: objects.into_iter().map(|(key, _)| key).collect(), is_changed }
    }

    /// The name of the count that a miss adds to.
    pub fn of(&self, miss: Miss, key: Key, inputs: &[usize]) -> &'static str {
        match self.general {
            _ if miss == Miss::Damaged => "partitions rebuilt: the cache entry was damaged",
            Some(cause) => cause,
            None if self.earlier_objects.contains(&key) => "partitions rebuilt: the cache entry is gone",
            None if inputs.iter().any(|&input| self.is_changed[input]) => "partitions rebuilt: their own input changed",
            None => "partitions rebuilt: a change elsewhere reached them",
        }
    }
}
