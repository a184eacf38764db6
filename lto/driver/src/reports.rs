//! The reports that clang asks of a link: optimization remarks and statistics.

use ingot_diagnostics::optimization_remarks::{Kind, Remark, RemarkOptions};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_files::{ScratchFolder, write_file};
use ingot_llvm::LlvmGenerator;
use regex_lite::Regex;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Default)]
pub struct Reports {
    pub remarks: RemarkOptions,
    pub statistics: Option<PathBuf>,
}

impl Reports {
    /// Returns the reports, and the arguments that ask for none.
    pub fn extract(arguments: &[String]) -> Result<(Self, Vec<String>)> {
        let mut reports = Self::default();
        let mut others = Vec::new();
        let mut errors = Vec::new();
        for argument in arguments {
            match reports.apply(argument) {
                Ok(true) => {}
                Ok(false) => others.push(argument.clone()),
                Err(remedy) => errors.push(Diagnostic::new(format!("bad option --{argument}")).remedy(remedy)),
            }
        }
        Error::unless_empty(errors)?;
        Ok((reports, others))
    }

    /// Says whether the argument asks for a report. The error is the remedy.
    fn apply(&mut self, argument: &str) -> std::result::Result<bool, &'static str> {
        let checked =
            |pattern: &str| Regex::new(pattern).map(|_| pattern.to_owned()).map_err(|_| "give a regular expression");
        let option =
            argument.strip_prefix("plugin-opt=").or_else(|| argument.strip_prefix("mllvm=")).unwrap_or(argument);
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let name = name.trim_start_matches('-');
        let remarks = &mut self.remarks;
        match (name, value) {
            (_, "") if name != "opt-remarks-with-hotness" => return Ok(false),
            ("stats-file", path) => self.statistics = Some(path.into()),
            ("opt-remarks-filename" | "lto-pass-remarks-output", path) => remarks.file = Some(path.into()),
            ("opt-remarks-passes" | "lto-pass-remarks-filter", pattern) => remarks.recorded = Some(checked(pattern)?),
            ("opt-remarks-format" | "lto-pass-remarks-format", "yaml") => remarks.is_bitstream = false,
            ("opt-remarks-format" | "lto-pass-remarks-format", "bitstream") => remarks.is_bitstream = true,
            ("opt-remarks-format" | "lto-pass-remarks-format", _) => return Err("the formats are yaml and bitstream"),
            ("opt-remarks-with-hotness", _) => remarks.with_hotness = true,
            ("opt-remarks-hotness-threshold", count) => {
                remarks.hotness_threshold = count.parse().map_err(|_| "give a number")?;
            }
            _ => match Kind::ALL.into_iter().find(|kind| kind.option() == name) {
                Some(kind) => remarks.printed[kind as usize] = Some(checked(value)?),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// Prints those of Ingot's remarks that were asked for, and returns those for the record.
    pub fn emit(&self, remarks: Vec<Remark>) -> Vec<u8> {
        let options = &self.remarks;
        let compile = |pattern: &Option<String>| Regex::new(pattern.as_ref()?).ok();
        let printed = options.printed.each_ref().map(compile);
        let recorded = compile(&options.recorded);
        let mut record = Vec::new();
        for mut remark in remarks {
            if !options.with_hotness {
                remark.hotness = None;
            } else if remark.hotness.unwrap_or(0) < options.hotness_threshold {
                continue;
            }
            if printed[remark.kind as usize].as_ref().is_some_and(|passes| passes.is_match(remark.pass)) {
                // A closed standard error is no reason to fail a link.
                let _ = writeln!(std::io::stderr(), "{remark}");
            }
            if options.file.is_some() && recorded.as_ref().is_none_or(|passes| passes.is_match(remark.pass)) {
                record.extend(remark.to_yaml().bytes());
            }
        }
        record
    }

    /// `record` holds all remarks as YAML.
    pub fn write(&self, record: &[u8], llvm: &LlvmGenerator<'_>, reporter: &Reporter) -> Result<()> {
        match &self.remarks.file {
            Some(path) if self.remarks.is_bitstream => write_file(path, &to_bitstream(record, path, llvm)?)?,
            Some(path) => write_file(path, record)?,
            None => {}
        }
        if let Some(path) = &self.statistics {
            let counts = reporter.counts().into_iter().map(|(name, count)| (format!("ingot.{name}"), count.into()));
            write_file(path, format!("{:#}\n", serde_json::Value::Object(counts.collect())).as_bytes())?;
        }
        Ok(())
    }
}

fn to_bitstream(record: &[u8], path: &Path, llvm: &LlvmGenerator<'_>) -> Result<Vec<u8>> {
    let problem = |cause: &dyn std::fmt::Display| {
        Diagnostic::new(format!("cannot write {} as a bitstream: {cause}", path.display())).remedy("ask for YAML")
    };
    let tool = llvm.find_tool("llvm-remarkutil").ok_or_else(|| problem(&"llvm-remarkutil is not installed"))?;
    let scratch = ScratchFolder::new().map_err(|error| problem(&error))?;
    let yaml = scratch.path().join("remarks.yaml");
    write_file(&yaml, record)?;
    let output = Command::new(tool).arg("yaml2bitstream").arg(yaml).output().map_err(|error| problem(&error))?;
    if !output.status.success() {
        return Err(problem(&String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    Ok(output.stdout)
}
