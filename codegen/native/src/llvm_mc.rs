//! Holds the encoders to LLVM's assembler, for tests.

use std::io::Write;
use std::process::Command;

/// Instructions as an encoder wrote them, and what they are meant to be.
#[derive(Default)]
pub struct Samples {
    texts: Vec<String>,
    bytes: Vec<u8>,
}

fn run(options: &[&str], input: &str) -> Vec<String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let output = Command::new("llvm-mc-22").args(options).arg(file.path()).output().expect("llvm-mc-22 is installed");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{}", &errors[..errors.len().min(2000)]);
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

fn disassemble(options: &[&str], bytes: &str) -> Vec<String> {
    let lines = run(&[options, &["--disassemble"]].concat(), bytes);
    let instructions = lines.iter().filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
    instructions.map(|line| line.split("  #").next().unwrap_or(line).trim().to_owned()).collect()
}

impl Samples {
    pub fn add(&mut self, text: impl Into<String>, bytes: &[u8]) {
        self.texts.push(text.into());
        self.bytes.extend(bytes);
    }

    /// An instruction may have several encodings, so both ours and the assembler's are disassembled and then compared.
    pub fn check(&self, options: &[&str]) {
        let assembled = run(&[options, &["--show-encoding"]].concat(), &self.texts.join("\n"));
        let encodings = assembled.iter().filter_map(|line| line.split_once("encoding: [")?.1.strip_suffix(']'));
        let expected = disassemble(options, &encodings.collect::<Vec<_>>().join("\n"));
        let ours: Vec<String> = self.bytes.iter().map(|byte| format!("{byte:#x}")).collect();
        let actual = disassemble(options, &ours.join("\n"));
        assert!(expected.len() >= self.texts.len());
        for (expected, actual) in expected.iter().zip(&actual) {
            assert_eq!(actual, expected);
        }
        assert_eq!(actual.len(), expected.len());
    }
}
