//! The code generator of a link: Ingot's own back end for the partitions that are meant for it, and libLLVM for the rest.

use ingot_codegen::{CodeGenerator, Compiled, Identity, Job, Partition, Prepared, Screen, Settings, WorkerSetup};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_llvm::LlvmGenerator;
use ingot_native::{Failure, NativeScreen};
use std::sync::Mutex;

pub struct Combined<'a> {
    llvm: &'a LlvmGenerator<'a>,
    native: NativeScreen,
    saves_temps: bool,
    reporter: &'a Reporter,
    /// What the back end's own checks have found.
    faults: Mutex<Vec<Diagnostic>>,
}

impl<'a> Combined<'a> {
    pub fn new(llvm: &'a LlvmGenerator<'a>, settings: Settings, saves_temps: bool, reporter: &'a Reporter) -> Self {
        Self { llvm, native: NativeScreen { settings }, saves_temps, reporter, faults: Mutex::default() }
    }

    /// Fails if the back end has caught itself in a fault.
    pub fn check(self) -> Result<()> {
        let mut faults = self.faults.into_inner().unwrap_or_default();
        faults.sort_by_cached_key(Diagnostic::to_string);
        ingot_diagnostics::Error::unless_empty(faults)
    }
}

impl CodeGenerator for Combined<'_> {
    /// The driver adds Ingot's own build, and libLLVM's options cover the settings.
    fn identity(&self) -> std::result::Result<Identity, &'static str> {
        self.llvm.identity()
    }

    fn screen(&self) -> Option<&dyn Screen> {
        self.llvm.is_replaceable().then_some(&self.native)
    }

    fn prepare(&self, partition: Partition<'_>) -> Prepared {
        if !partition.is_native {
            return self.llvm.prepare(partition);
        }
        let source = String::from_utf8_lossy(&partition.header.source_filename).into_owned();
        let _span = self.reporter.span("compile partition", || format!("{source}, with Ingot's back end"));
        match ingot_native::compile(&partition, &self.native.settings) {
            Ok(object) => {
                let source = if self.saves_temps { self.llvm.prepare(partition).job.code } else { Vec::new() };
                return Prepared { source, ..Job::finished(object).into() };
            }
            Err(Failure::Declined { obstacle, .. }) => {
                self.reporter.count("partitions passed on to libLLVM", 1);
                self.reporter
                    .remark(format!("back end: a partition was passed on to libLLVM for {}", obstacle.reason()));
            }
            Err(Failure::Fault { function, problem }) => {
                let name = ingot_diagnostics::demangle(&function);
                let fault = Diagnostic::new(format!("internal error: the back end has miscompiled {name}"));
                let fault = fault.place(problem).remedy("please report this; --lto-backend=llvm avoids it");
                self.faults.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(fault);
            }
        }
        self.llvm.prepare(partition)
    }

    fn prepare_unmodelled(&self, bitcode: &[u8]) -> Result<Job> {
        self.llvm.prepare_unmodelled(bitcode)
    }

    fn code_extension(&self) -> &'static str {
        self.llvm.code_extension()
    }

    fn start(&self, threads: usize) -> Result<()> {
        self.llvm.start(threads)
    }

    fn compile(&self, name: &str, job: &Job) -> Result<Compiled> {
        self.llvm.compile(name, job)
    }

    fn can_share_types(&self) -> bool {
        self.llvm.can_share_types()
    }

    fn worker_setup(&self) -> Option<WorkerSetup> {
        self.llvm.worker_setup()
    }
}
