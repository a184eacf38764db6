//! The driver without libLLVM.

mod generator;
mod lister;
mod wrong_entries;
