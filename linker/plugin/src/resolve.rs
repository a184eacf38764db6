//! Turns the linker's one number for each symbol into the facts that the optimizer needs.

use crate::claim::Claimed;
use crate::settings::Settings;
use ingot_bitcode::symtab::{Resolution, State, Symbol, Visibility, is_runtime_function};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_lto_interface::Input;
use ingot_plugin_shim::api::{output, resolution};
use rustc_hash::FxHashMap;

pub struct Resolved {
    pub symbols: Vec<Resolution>,
    pub comdats_kept: Vec<bool>,
}

/// What all the bitcode files, and the linker's answers about them, say of a name.
#[derive(Default)]
struct BitcodeUses {
    /// The file and symbol that prevail, and the linker's answer for it.
    prevailing: Option<((usize, usize), u8)>,
    first_common: Option<(usize, usize)>,
    address_matters: bool,
    /// Some file limits its visibility.
    is_bound_locally: bool,
    is_undefined: bool,
}

pub fn resolve(files: &[(&Claimed<'_>, &[u8])], output_kind: u8, settings: &Settings) -> Vec<Resolved> {
    let mut names: FxHashMap<&[u8], BitcodeUses> = FxHashMap::default();
    for (number, (file, answers)) in files.iter().enumerate() {
        for (index, (symbol, &answer)) in file.table.symbols.iter().zip(*answers).enumerate() {
            names.entry(&symbol.name).or_default().add((number, index), symbol, answer);
        }
    }
    let resolved = files.iter().enumerate().map(|(number, (file, _))| {
        let symbols = file.table.symbols.iter().enumerate();
        let symbols: Vec<Resolution> = symbols
            .map(|(index, symbol)| {
                names[&*symbol.name].resolution((number, index), &symbol.name, output_kind, settings)
            })
            .collect();
        let mut comdats_kept = vec![false; file.table.comdats.len()];
        for (symbol, _) in file.table.symbols.iter().zip(&symbols).filter(|(_, resolution)| resolution.prevailing) {
            if let Some(comdat) = symbol.comdat {
                comdats_kept[comdat as usize] = true;
            }
        }
        Resolved { symbols, comdats_kept }
    });
    resolved.collect()
}

impl BitcodeUses {
    fn add(&mut self, place: (usize, usize), symbol: &Symbol<'_>, answer: u8) {
        let prevails = matches!(
            answer,
            resolution::PREVAILING | resolution::PREVAILING_FOR_BITCODE_ONLY | resolution::PREVAILING_AND_EXPORTED
        );
        // mold answers alike for every mention of a name in the file that defines it.
        if prevails && symbol.state != State::Undefined {
            self.prevailing.get_or_insert((place, answer));
        }
        if symbol.state == State::Common {
            self.first_common.get_or_insert(place);
        }
        self.is_undefined |= answer == resolution::UNDEFINED;
        self.address_matters |= !symbol.omittable;
        self.is_bound_locally |= symbol.visibility != Visibility::Default;
    }

    fn resolution(&self, place: (usize, usize), name: &[u8], output_kind: u8, settings: &Settings) -> Resolution {
        let redefined = settings.redefines(name);
        let Some((holder, answer)) = self.prevailing else {
            // The linker chose a native symbol without knowing how large our common one is, so it sees both again.
            let prevailing = self.first_common == Some(place);
            let undefined = self.is_undefined;
            return Resolution {
                prevailing,
                visible_to_native: true,
                redefined,
                undefined,
                overlaps: redefined,
                ..Resolution::default()
            };
        };
        let is_partial = output_kind == output::RELOCATABLE;
        let is_executable = matches!(output_kind, output::EXECUTABLE | output::POSITION_INDEPENDENT_EXECUTABLE);
        let is_needed =
            answer == resolution::PREVAILING || is_partial || is_runtime_function(name) || settings.needs(name);
        // Of a name that native code uses, the linker does not say whether it is exported as well.
        let may_be_exported = answer != resolution::PREVAILING_FOR_BITCODE_ONLY && !self.is_bound_locally;
        Resolution {
            prevailing: holder == place,
            final_definition: !is_partial && !redefined && (is_executable || !may_be_exported),
            visible_to_native: is_needed,
            exported: may_be_exported && (self.address_matters || is_needed),
            redefined,
            undefined: false,
            overlaps: redefined,
        }
    }
}

/// The linker cannot see what processor bitcode is for, and the optimizer would mix the files into one program.
pub fn check_targets(inputs: &[Input<'_>]) -> Result<()> {
    let mut inputs = inputs.iter().filter(|input| !input.table.triple.is_empty());
    let Some(first) = inputs.next() else { return Ok(()) };
    let Some(other) = inputs.find(|input| processor(&input.table.triple) != processor(&first.table.triple)) else {
        return Ok(());
    };
    let place = |input: &Input<'_>| format!("{} is for {}", input.name, input.table.triple);
    let error = Diagnostic::new("the bitcode is for different processors").place(place(first)).place(place(other));
    Err(error.remedy("compile all files for one target").into())
}

fn processor(triple: &str) -> &str {
    match triple.split('-').next().unwrap_or_default() {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        "ppc64le" => "powerpc64le",
        "i486" | "i586" | "i686" => "i386",
        other => other,
    }
}
