//! `ingot bundle`: fatbins as files of their own, as `cuModuleLoadFatBinary` takes them.

use crate::arch::Arch;
use crate::cuda::{self, Source};
use crate::device_link::Tools;
use crate::fatbin::{self, Entry, Kind};
use crate::image::{self, Image, Language};
use crate::module;
use crate::ptx;
use crate::toolkit::Toolkit;
use clap::{CommandFactory, Parser};
use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{SymbolTable, is_bitcode};
use ingot_bitcode::{text, write};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_driver::Backend;
use ingot_files::write_file;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// Create, list and extract GPU fatbins
#[derive(Parser)]
#[command(name = "bundle", bin_name = "ingot bundle")]
enum Command {
    /// Link device code into a fatbin with all of its kernels and variables
    Create {
        /// Device bitcode, .ll files and host objects with device bitcode; or else PTX files, one for each architecture
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
        /// The architectures, such as sm_80,sm_90; by default those that the inputs were compiled for
        #[arg(long, value_delimiter = ',')]
        arch: Vec<Arch>,
        /// The fatbin to write
        #[arg(short)]
        output: PathBuf,
        #[command(flatten)]
        toolkit: Toolkit,
    },
    /// List the entries of a fatbin, or of the fatbins in an ELF file
    List { file: PathBuf },
    /// Write each entry to a file of its own, named NUMBER.ARCH.ptx or NUMBER.ARCH.cubin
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
            let tools = Tools { backend: &backend, toolkit: &toolkit, ptxas: toolkit.ptxas()?, library_paths: &[] };
            write_file(&output, &fatbin::write(&create(&tools, &inputs, arch.into_iter().collect())?))
        }
        Command::List { file } => {
            let lines = (1..).zip(entries_of(&file)?).map(|(number, entry)| {
                format!(
                    "{number:4}  {:8} {:6} {:9} bytes\n",
                    entry.arch.to_string(),
                    extension(entry.kind),
                    entry.bytes.len()
                )
            });
            ingot_files::print(lines.collect::<String>().as_bytes())
        }
        Command::Extract { file, output } => {
            let entries = entries_of(&file)?;
            fs::create_dir_all(&output).map_err(|error| ingot_files::cannot_write(&output, &error))?;
            for (number, entry) in (1..).zip(entries) {
                let name = format!("{number}.{}.{}", entry.arch, extension(entry.kind));
                write_file(&output.join(name), &entry.bytes)?;
            }
            Ok(())
        }
    }
}

fn extension(kind: Kind) -> String {
    match kind {
        Kind::Ptx => "ptx".into(),
        Kind::Cubin => "cubin".into(),
        Kind::Other(code) => format!("kind{code}"),
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(fs::read(path).map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?)
}

fn entries_of(path: &Path) -> Result<Vec<Entry>> {
    let bytes = read(path)?;
    let in_elf =
        [&b".nv_fatbin"[..], b"__nv_relfatbin"].into_iter().filter_map(|name| image::sections_named(&bytes, name));
    let places: Vec<&[u8]> = if bytes.starts_with(&fatbin::MAGIC) { vec![&bytes] } else { in_elf.flatten().collect() };
    let problem = |what| Diagnostic::new(format!("{} {what}", path.display()));
    if places.is_empty() {
        return Err(problem("is no fatbin, and holds none").into());
    }
    let entries = places.into_iter().map(fatbin::read).collect::<Option<Vec<_>>>();
    Ok(entries.ok_or_else(|| problem("has a truncated or damaged fatbin"))?.into_iter().flatten().collect())
}

fn create(tools: &Tools<'_>, paths: &[PathBuf], mut archs: BTreeSet<Arch>) -> Result<Vec<Entry>> {
    let files = Error::gather(paths.iter().map(|path| Ok((path.display().to_string(), read(path)?))))?;
    let is_ptx = |(_, bytes): &(_, Vec<u8>)| !bytes.contains(&0) && ptx::directive(bytes, ".target").is_some();
    if files.iter().any(is_ptx) {
        let Some((other, _)) = files.iter().find(|file| !is_ptx(file)) else { return package_ptx(tools, files, archs) };
        return Err(Diagnostic::new(format!("{other} cannot be linked with PTX"))
            .remedy("give all device code as bitcode")
            .into());
    }
    let images = Error::gather(files.iter().map(|(name, bytes)| images_of(tools.backend, name, bytes)))?;
    let described = files.iter().zip(&images).map(|((name, _), images)| {
        Error::gather(images.iter().map(|image| module::describe(name, &tools.backend.upgrade(name, &image.bytes)?)))
    });
    let described = Error::gather(described)?;
    let sources = files.iter().zip(&images).zip(&described).map(|(((name, _), images), descriptions)| {
        let versions = images.iter().zip(descriptions).map(|(image, own)| {
            let arch = image.arch.parse().ok().or_else(|| own.cpu.as_ref()?.parse().ok());
            (arch, if image.features.is_empty() { &own.features[..] } else { &image.features[..] }, &image.bytes[..])
        });
        let roots = descriptions.iter().take(1).flat_map(|own| &own.roots).map(Vec::as_slice).collect();
        Source { name, is_lazy: false, versions: versions.collect(), roots }
    });
    let sources: Vec<Source<'_>> = sources.collect();
    if archs.is_empty() {
        archs.extend(sources.iter().flat_map(Source::archs));
    }
    if archs.is_empty() {
        return Err(Diagnostic::new("the inputs name no architecture").remedy("give one, as in --arch=sm_80").into());
    }
    cuda::link_all(tools, &sources, &archs)
}

fn images_of(backend: &Backend<'_>, name: &str, bytes: &[u8]) -> Result<Vec<Image>> {
    let bare = |bytes| Image {
        language: Language::Cuda,
        triple: String::new(),
        arch: String::new(),
        features: String::new(),
        bytes,
    };
    if !is_bitcode(bytes) && !bytes.starts_with(b"\x7FELF") {
        let context = Context::default();
        let module = text::parse(&context, &ingot_files::text::decode(bytes), &text::Defaults::default());
        let mut module = module.map_err(|error| Diagnostic::new(format!("{name}:{error}")))?;
        if module.header.triple.is_empty() {
            module.header.triple = "nvptx64-nvidia-cuda".into();
        }
        return Ok(vec![bare(write::write_module(&context, &module))]);
    }
    if SymbolTable::read(bytes).is_ok_and(|table| table.triple.starts_with("nvptx")) {
        return Ok(vec![bare(backend.upgrade(name, bytes)?)]);
    }
    let mut images = image::find(name, bytes)?;
    Source::of_images(name, false, &images)?;
    images.retain(|image| image.language == Language::Cuda);
    if images.is_empty() {
        return Err(Diagnostic::new(format!("{name} has no CUDA bitcode"))
            .remedy("compile it with -fgpu-rdc -foffload-lto")
            .into());
    }
    Ok(images)
}

/// PTX is not linked: each architecture takes the newest file that suits it.
fn package_ptx(tools: &Tools<'_>, files: Vec<(String, Vec<u8>)>, mut archs: BTreeSet<Arch>) -> Result<Vec<Entry>> {
    let mut by_arch = std::collections::BTreeMap::new();
    for (name, bytes) in files {
        let text = ingot_files::text::decode(&bytes);
        let target = ptx::directive(&text, ".target").unwrap_or_default().parse::<Arch>();
        let arch = target.map_err(|why| Diagnostic::new(format!("{name}: {why}")))?;
        if let Some((other, _)) = by_arch.insert(arch, (name.clone(), text)) {
            let problem = Diagnostic::new(format!("{other} and {name} are both for {arch}, and PTX cannot be linked"));
            return Err(problem.remedy("give the device code as bitcode").into());
        }
    }
    if archs.is_empty() {
        archs.extend(by_arch.keys());
    }
    let mut entries = Vec::new();
    let mut embedded = BTreeSet::new();
    for arch in archs {
        let none_suits = || Diagnostic::new(format!("none of the PTX can run on {arch}"));
        let (&own, (name, text)) = by_arch.iter().rfind(|(own, _)| own.suits(arch)).ok_or_else(none_suits)?;
        let packaged = tools.package(text.clone(), arch, tools.backend.config().level, name)?;
        entries.extend(packaged.into_iter().filter(|entry| entry.kind == Kind::Cubin));
        if embedded.insert(own) {
            entries.push(Entry::of_ptx(text.clone(), own));
        }
    }
    Ok(entries)
}
