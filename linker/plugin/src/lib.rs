//! Ingot's link-time optimization inside another linker, through the GNU plugin interface.
//!
//! The linker loads a small library, `shim/`, which starts `ingot` and asks it what this crate answers.

mod claim;
mod launch;
mod resolve;
mod settings;
mod wrap;

pub use ingot_plugin_shim::wire::COMMAND;
pub use launch::with_our_plugin;

use claim::{Claimed, Files, as_path};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_driver::Backend;
use ingot_files::{ScratchFolder, Storage, cannot_write, write_file};
use ingot_lto_interface::{Input, OutputKind, Request};
use ingot_plugin_shim::api::output;
use ingot_plugin_shim::wire::{self, Link, Question, Text, Wire};
use rayon::prelude::*;
use settings::Settings;
use std::ffi::OsString;
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

/// The shared library. It is empty if Ingot was built for a target whose linker was missing.
pub static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/plugin.so"));

/// Answers the shim until the linker ends. `arguments` are those after [`COMMAND`].
pub fn serve(arguments: &[OsString]) -> Result<()> {
    if arguments != [wire::VERSION] {
        let error = Diagnostic::new("the plugin belongs to another version of Ingot");
        return Err(error.remedy("`ingot plugin-path` brings it up to date").into());
    }
    let socket = std::io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
    let socket = socket.map_err(|error| Diagnostic::new(format!("cannot reach the plugin: {error}")))?;
    let storage = Storage::default();
    let mut files = Files::new(&storage);
    let mut objects = None;
    while let Ok(question) = wire::receive::<Question>(&socket) {
        if let Some(claim) = question.claim {
            answer(&socket, files.claim(&claim));
        }
        if let Some(link) = question.link {
            answer(
                &socket,
                temporary_folder().and_then(|folder| compile(&files, &link, objects.insert(folder).path())),
            );
        }
    }
    Ok(())
}

fn answer<T: Wire>(socket: &UnixStream, outcome: Result<T>) {
    if let Err(error) = &outcome {
        let _ = std::io::stderr().write_all(error.to_string().as_bytes());
    }
    // If the linker is gone, the next read says so.
    let _ = wire::send(socket, &outcome.ok());
}

fn temporary_folder() -> Result<ScratchFolder> {
    ScratchFolder::new().map_err(|error| cannot_write(&std::env::temp_dir(), &error))
}

/// Returns the paths of the objects, which it writes to `folder`.
fn compile(files: &Files<'_>, link: &Link, folder: &Path) -> Result<Vec<Text>> {
    let settings = Settings::read(link)?;
    let reporter = Reporter::default();
    let mut backend = Backend::new(&settings.lto_arguments, as_path(&link.output), &reporter)?;
    backend.config_mut().is_partial = link.output_kind == output::RELOCATABLE;
    backend.start_threads(settings.threads)?;

    let loaded =
        files.claimed.iter().zip(&link.resolutions).filter_map(|(file, answers)| Some((file, answers.as_deref()?)));
    let loaded: Vec<(&Claimed<'_>, &[u8])> = loaded.collect();
    if loaded.is_empty() {
        return Ok(Vec::new());
    }
    let resolved = resolve::resolve(&loaded, link.output_kind, &settings);
    let names = files.names(loaded.iter().map(|(file, _)| *file));
    let inputs = loaded.iter().zip(&resolved).zip(&names).map(|(((file, _), resolved), name)| Input {
        name,
        bytes: file.bytes,
        table: &file.table,
        resolutions: &resolved.symbols,
        comdats_kept: &resolved.comdats_kept,
    });
    let sections: Vec<Vec<u8>> = loaded.par_iter().flat_map_iter(|(file, _)| file.sections_with_bounds()).collect();
    let mut bounded_sections: Vec<&[u8]> = sections.iter().map(Vec::as_slice).collect();
    bounded_sections.sort_unstable();
    bounded_sections.dedup();
    let request = Request {
        inputs: inputs.collect(),
        strip_debug: settings.strip_debug,
        bounded_sections: &bounded_sections,
        placements: &[],
    };
    resolve::check_targets(&request.inputs)?;
    let output_kind = match link.output_kind {
        output::EXECUTABLE => OutputKind::Executable,
        output::RELOCATABLE => OutputKind::Relocatable,
        output::POSITION_INDEPENDENT_EXECUTABLE => OutputKind::PositionIndependentExecutable,
        _ => OutputKind::SharedLibrary,
    };
    let objects = rayon::scope(|_| reporter.phase("LTO", || backend.compile(&request, output_kind)))?;

    let paths = objects.into_iter().enumerate().map(|(number, mut object)| {
        wrap::expose_references(&mut object.bytes, &settings.wrapped)?;
        // The linker's messages name this file, so it is called after the first input in it.
        let source =
            object.inputs.first().map_or("", |&input| names[input].rsplit(['/', '(']).next().unwrap_or_default());
        let source: String = source.trim_end_matches(')').chars().take(50).collect();
        let path = folder.join(format!("{source}.lto.{number}.o"));
        write_file(&path, &object.bytes)?;
        Ok(path.into_os_string().into_vec())
    });
    if settings.time {
        let _ = std::io::stderr().write_all(reporter.time_report().as_bytes());
    }
    paths.collect()
}
