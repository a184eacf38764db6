//! Where a target runs: a scratch folder, a thread like the linker's own, and links that stop short of libLLVM.

use ingot_diagnostics::Reporter;
use ingot_driver::Backend;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

/// Says whether it accepts the bytes.
pub type Target = fn(&Harness, &[u8]) -> bool;

/// The optimizer runs, and the link then fails for want of a code generator. libLLVM's own faults are not ours to find.
const WITHOUT_LLVM: [&str; 2] = ["--no-lto-cache", "--llvm-library=/dev/null"];

pub struct Harness {
    seeds: PathBuf,
    scratch: PathBuf,
}

impl Harness {
    pub fn new(seeds: PathBuf, scratch: PathBuf) -> Self {
        let reporter = Reporter::default();
        let backend = Backend::new(&[], &scratch, &reporter).expect("there are no options");
        backend.start_threads(Some(1)).expect("one thread can start");
        fs::create_dir_all(&scratch).expect("the scratch folder can be made");
        Self { seeds, scratch }
    }

    /// Whether the target accepts these bytes.
    pub fn run(&self, target: Target, bytes: &[u8]) -> bool {
        // Writing over a file makes some file systems flush it.
        let _ = fs::remove_file(self.scratch.join("input"));
        fs::write(self.scratch.join("input"), bytes).expect("the scratch folder is writable");
        rayon::scope(|_| target(self, bytes))
    }

    pub(crate) fn output(&self) -> PathBuf {
        self.scratch.join("output")
    }

    /// Splits a command at spaces. `INPUT` is the file of the bytes under test, and `OBJECT` a sound x86-64 object.
    pub(crate) fn words(&self, command: &str) -> Vec<OsString> {
        let word = |word| match word {
            "INPUT" => self.scratch.join("input").into(),
            "@INPUT" => [OsString::from("@"), self.scratch.join("input").into()].into_iter().collect(),
            "OBJECT" => self.seeds.join("elf/x86_64.o").into(),
            "MAP" => self.scratch.join("map").into(),
            other => other.into(),
        };
        command.split_whitespace().map(word).collect()
    }

    /// Whether the link ends well, or gets as far as code generation.
    pub(crate) fn link(&self, command: &str) -> bool {
        let mut words = self.words(command);
        words.extend(WITHOUT_LLVM.map(OsString::from));
        words.extend(["-o".into(), self.output().into()]);
        let _ = fs::remove_file(self.output());
        match ingot_linker::link::try_link(words) {
            Ok(()) => true,
            Err(error) => error.to_string().contains("cannot find libLLVM"),
        }
    }
}
