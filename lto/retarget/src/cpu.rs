//! The CPU to compile for, and what it can do.
//!
//! libLLVM's C API lists no CPU's features. But LLVM inlines a function only into one that has all its features, so a
//! module of trivial probes gives the answer.

use ingot_bitcode::ir::Context;
use ingot_bitcode::{text, write};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_elf::Machine;
use ingot_llvm::{Invocation, Llvm, OptLevel, Stage};

pub struct Cpu {
    pub name: String,
    /// What this particular machine has and lacks. A function's own features outrank these.
    pub detected: String,
    /// The user's, which outrank all others.
    pub requested: String,
    pub machine: Machine,
    llvm: Llvm,
}

impl Cpu {
    /// `name` may be `native`.
    pub fn new(llvm: Llvm, machine: Machine, name: &str, features: &[String]) -> Result<Self> {
        if let Some(bad) = features.iter().find(|it| !it.strip_prefix(['+', '-']).is_some_and(is_word)) {
            return Err(Diagnostic::new(format!("bad feature {bad}")).remedy("write them as in +avx2,-fma").into());
        }
        let refuse = |why: String| {
            let fixed = "sizes, calling conventions and native libraries are fixed when a program is compiled";
            Diagnostic::new(format!("the program is for {}, and {why}", machine.name())).place(fixed)
        };
        if name == "native"
            && Machine::of_triple(&format!("{}-unknown-linux-gnu", std::env::consts::ARCH)) != Some(machine)
        {
            let problem = refuse(format!("this machine is {}", std::env::consts::ARCH));
            return Err(problem.remedy("name a CPU of the program's architecture with --cpu").into());
        }
        let (name, detected) = match name {
            "native" => llvm.host_cpu()?,
            _ => (name.to_owned(), String::new()),
        };
        let cpu = Self { name, detected, requested: String::new(), machine, llvm };
        let universal = if machine == Machine::X86_64 { "cx8" } else { "fp-armv8" };
        if !is_word(&cpu.name) || !cpu.lacking(&[universal])?.is_empty() {
            let problem = refuse(format!("libLLVM knows no such CPU as {} there", cpu.name));
            return Err(problem
                .remedy(format!("`llc -mtriple={} -mcpu=help` lists the names", machine.triple()))
                .into());
        }
        Ok(Self { requested: features.join(","), ..cpu })
    }

    /// Those of the features that it does not have.
    pub fn lacking<'a>(&self, features: &[&'a str]) -> Result<Vec<&'a str>> {
        self.lacking_in(&self.name, &[&self.detected, &self.requested], features)
    }

    /// Whether some CPU of this architecture, with a list of features, has a fused multiply-add.
    pub fn has_fma(&self, name: &str, features: &str) -> Result<bool> {
        if self.machine == Machine::AArch64 {
            return Ok(true);
        }
        let name = if name.is_empty() || !is_word(name) { "x86-64" } else { name };
        let features: Vec<&str> = features.split(',').filter(|it| is_word(it.trim_start_matches('+'))).collect();
        let either = ["fma", "fma4"];
        Ok(self.lacking_in(name, &features, &either)? != either)
    }

    fn lacking_in<'a>(&self, name: &str, lists: &[&str], features: &[&'a str]) -> Result<Vec<&'a str>> {
        // Without this, a name that LLVM does not know would be fatal.
        let mode = if self.machine == Machine::X86_64 { "+64bit" } else { "" };
        let own = [mode].iter().chain(lists).copied().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(",");
        let mut source = format!("target triple = \"{}\"\n", self.machine.triple());
        for (number, feature) in features.iter().enumerate() {
            let target = format!("\"target-cpu\"=\"{name}\" \"target-features\"=\"{own}");
            source += &format!("define internal void @needs.{number}.() {target},+{feature}\" {{ ret void }}\n");
            source +=
                &format!("define void @probe{number}() {target}\" {{ call void @needs.{number}.()\n ret void }}\n");
        }
        let context = Context::default();
        let module = text::parse(&context, source.as_bytes(), &text::Defaults::default());
        let module =
            module.map_err(|error| Diagnostic::new(format!("a stored CPU feature has a bad name: {error}")))?;
        let stages = &[Stage::everywhere("cgscc(inline),globaldce")];
        let bitcode = &write::write_module(&context, &module);
        let job = Invocation {
            name: "the test of the CPU's features",
            bitcode,
            stages,
            opt_level: OptLevel::O0,
            ..Invocation::default()
        };
        let object = self.llvm.compile(&job)?.object;
        let survives = |name: String| object.windows(name.len()).any(|window| window == name.as_bytes());
        Ok((0..).zip(features).filter(|(number, _)| survives(format!("needs.{number}."))).map(|(_, it)| *it).collect())
    }
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}
