//! `ingot bundle`: device code in files of its own, as `cuModuleLoadFatBinary` and `hipModuleLoadData` take them.

mod contents;
mod create;

use crate::arch::Arch;
use crate::device_link::Tools;
use crate::toolkit::Toolkit;
use clap::{CommandFactory, Parser};
use ingot_diagnostics::{Reporter, Result};
use ingot_driver::Backend;
use ingot_files::write_file;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

/// Create, list and extract NVIDIA's fatbins and AMD's offload bundles
#[derive(Parser)]
#[command(name = "bundle", bin_name = "ingot bundle")]
enum Command {
    /// Link device code into a fatbin or an offload bundle, with all of its kernels and variables
    Create {
        /// Device bitcode, .ll files and host objects with device bitcode; or else PTX files, one for each architecture
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
        /// The architectures, such as sm_80,sm_90 or gfx90a:xnack+; by default those that the inputs were compiled for
        #[arg(long, value_delimiter = ',')]
        arch: Vec<Arch>,
        /// The file to write
        #[arg(short)]
        output: PathBuf,
        #[command(flatten)]
        toolkit: Toolkit,
    },
    /// List the entries of a fatbin or an offload bundle, or the device code in a program
    List { file: PathBuf },
    /// Write each entry to a file of its own, such as 1.sm_80.ptx or 2.gfx90a.hsaco
    Extract {
        file: PathBuf,
        /// The folder for the files
        #[arg(short, default_value = ".")]
        output: PathBuf,
    },
}

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    vec![Command::command()]
}

/// Runs one of [`commands`]. The first argument is its name.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    match Command::parse_from(arguments) {
        Command::Create { inputs, arch, output, toolkit } => {
            let reporter = Reporter::default();
            let backend = Backend::new(&[], &output, &reporter)?;
            backend.start_threads(None)?;
            let tools = Tools { backend: &backend, toolkit: &toolkit, library_paths: &[] };
            write_file(&output, &create::create(&tools, &inputs, &arch)?)
        }
        Command::List { file } => {
            let lines = (1..).zip(contents::read(&file)?).map(|(number, item)| {
                format!("{number:4}  {:8} {:6} {:9} bytes\n", item.arch, item.extension, item.bytes.len())
            });
            ingot_files::print(lines.collect::<String>().as_bytes())
        }
        Command::Extract { file, output } => {
            let items = contents::read(&file)?;
            fs::create_dir_all(&output).map_err(|error| ingot_files::cannot_write(&output, &error))?;
            for (number, item) in (1..).zip(items) {
                write_file(&output.join(format!("{number}.{}.{}", item.arch, item.extension)), &item.bytes)?;
            }
            Ok(())
        }
    }
}
