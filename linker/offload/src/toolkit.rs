//! The parts of the vendors' toolkits that a link uses if they are there: ptxas, libdevice and ROCm's bitcode.

use crate::fatbin::Compression;
use crate::ptx::{DebugInfo, directive};
use crate::sm::Sm;
use clap::ValueEnum;
use ingot_codegen::Level;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

#[derive(Default, clap::Args)]
pub struct Toolkit {
    /// The CUDA toolkit, for ptxas and libdevice
    #[arg(long, value_name = "DIR")]
    cuda_path: Option<PathBuf>,
    /// The ptxas that makes cubins
    #[arg(long, value_name = "FILE")]
    ptxas: Option<PathBuf>,
    /// Embed PTX only, even if ptxas is found
    #[arg(long)]
    no_cubin: bool,
    /// Compress the entries of a fatbin
    #[arg(long, value_name = "FORMAT", default_value = "none")]
    compress_fatbin: Compression,
    /// ROCm, for its device libraries
    #[arg(long, value_name = "DIR")]
    rocm_path: Option<PathBuf>,
    /// Look here first for ROCm's device libraries and OpenMP's device runtime
    #[arg(long, value_name = "DIR")]
    device_lib_path: Vec<PathBuf>,
}

pub struct Ptxas {
    path: PathBuf,
    /// What `--version` prints, which names the build.
    version: Vec<u8>,
}

impl Toolkit {
    /// Returns the toolkit, and the linker arguments that are not about it.
    pub fn extract(arguments: &[String]) -> Result<(Self, Vec<String>)> {
        let mut toolkit = Self::default();
        let mut others = Vec::new();
        for argument in arguments {
            match argument.split_once('=').unwrap_or((argument, "")) {
                ("cuda-path", folder) => toolkit.cuda_path = Some(folder.into()),
                ("ptxas", program) => toolkit.ptxas = Some(program.into()),
                ("no-cubin", "") => toolkit.no_cubin = true,
                ("compress-fatbin", format) => {
                    let bad = |_| {
                        Diagnostic::new(format!("bad option --{argument}")).remedy("the formats are none, lz4 and zstd")
                    };
                    toolkit.compress_fatbin = Compression::from_str(format, false).map_err(bad)?;
                }
                ("rocm-path", folder) => toolkit.rocm_path = Some(folder.into()),
                ("device-lib-path", folder) => toolkit.device_lib_path.push(folder.into()),
                _ => others.push(argument.clone()),
            }
        }
        Ok((toolkit, others))
    }

    pub(crate) fn compression(&self) -> Compression {
        self.compress_fatbin
    }

    pub(crate) fn device_lib_paths(&self) -> &[PathBuf] {
        &self.device_lib_path
    }

    /// The folder of ROCm's device libraries. Debian keeps it within one of the link's `library_paths`, and AMD beside.
    pub(crate) fn rocm_bitcode(&self, library_paths: &[PathBuf]) -> Option<PathBuf> {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let within = |root: &PathBuf| [root.clone(), root.join("lib"), root.join(&multiarch)];
        let mut parents: Vec<PathBuf> = self.rocm_path.iter().flat_map(within).collect();
        if self.rocm_path.is_none() {
            parents
                .extend(env::var_os("ROCM_PATH").filter(|it| !it.is_empty()).iter().flat_map(|it| within(&it.into())));
            parents.extend(library_paths.iter().flat_map(|path| [path.clone(), path.join("..")]));
            parents.extend(["/opt/rocm", "/usr"].iter().flat_map(|root| within(&root.into())));
        }
        let usual = parents.into_iter().map(|parent| parent.join("amdgcn/bitcode"));
        self.device_lib_path.iter().cloned().chain(usual).find(|folder| folder.join("ocml.bc").is_file())
    }

    pub(crate) fn ptxas(&self) -> Result<Option<Ptxas>> {
        if self.no_cubin {
            return Ok(None);
        }
        let mut path = self.ptxas.clone();
        if path.is_none() && self.cuda_path.is_none() {
            path = programs_on_path().next();
        }
        let in_toolkit =
            || self.folders().into_iter().map(|folder| folder.join("bin/ptxas")).find(|path| path.is_file());
        let Some(path) = path.or_else(in_toolkit) else { return Ok(None) };
        let answer = Command::new(&path).arg("--version").stdin(Stdio::null()).output();
        Ok(Some(Ptxas { version: answer.map_err(|error| cannot_run(&path, &error))?.stdout, path }))
    }

    /// `library_paths` are the link's, one of which usually is the toolkit's.
    pub(crate) fn libdevice(&self, library_paths: &[PathBuf]) -> Option<PathBuf> {
        let beside =
            self.ptxas.iter().cloned().chain(programs_on_path()).filter_map(|it| Some(it.parent()?.join("..")));
        let folders = self.folders().into_iter().chain(beside).chain(library_paths.iter().map(|path| path.join("..")));
        folders.map(|folder| folder.join("nvvm/libdevice/libdevice.10.bc")).find(|path| path.is_file())
    }

    fn folders(&self) -> Vec<PathBuf> {
        if let Some(folder) = &self.cuda_path {
            return vec![folder.clone()];
        }
        let named = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(env::var_os).filter(|value| !value.is_empty());
        named.map(PathBuf::from).chain(["/usr/local/cuda".into()]).collect()
    }
}

fn programs_on_path() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().map(|folder| folder.join("ptxas")).filter(|path| path.is_file())
}

fn cannot_run(ptxas: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot run {}: {error}", ptxas.display()))
        .remedy("name ptxas with --ptxas, or pass --no-cubin")
}

fn options(debug: DebugInfo, level: Level) -> Vec<&'static str> {
    let level = match level {
        _ if debug == DebugInfo::Full => None,
        Level::O0 => Some("-O0"),
        Level::O1 => Some("-O1"),
        // That is ptxas's own default, and nvcc's.
        Level::O2 | Level::O3 | Level::Os => Some("-O3"),
    };
    level.into_iter().chain(debug.options().iter().copied()).collect()
}

impl Ptxas {
    /// `sources` names the files that the PTX came from.
    pub fn assemble(
        &self,
        backend: &Backend<'_>,
        ptx: &[u8],
        arch: Sm,
        level: Level,
        sources: &str,
    ) -> Result<Vec<u8>> {
        let options = options(DebugInfo::of(ptx), level);
        backend.remember("cubins reused", (&self.version, ptx, arch, &options), || {
            let failed = |error| cannot_run(&self.path, &error);
            let folder = ingot_files::ScratchFolder::new().map_err(failed)?;
            fs::write(folder.path().join("device.ptx"), ptx).map_err(failed)?;
            // The cubin records its command line, so the names must not vary.
            let program =
                if self.path.is_file() { std::path::absolute(&self.path).map_err(failed)? } else { self.path.clone() };
            let mut command = Command::new(program);
            command.arg("-m64").args(&options).args([&format!("-arch={arch}"), "device.ptx", "-o", "device.cubin"]);
            let result = command.current_dir(folder.path()).stdin(Stdio::null()).output().map_err(failed)?;
            let messages = String::from_utf8_lossy(&result.stderr);
            if !result.status.success() {
                return Err(self.explain(&messages, ptx, arch).place(format!("in {sources}")).into());
            }
            if !messages.trim().is_empty() {
                let warning = Diagnostic::new(format!("ptxas has remarks on the device code for {arch}"));
                backend.reporter().warn(&messages.lines().fold(warning, Diagnostic::place));
            }
            Ok(fs::read(folder.path().join("device.cubin")).map_err(failed)?)
        })
    }

    fn explain(&self, messages: &str, ptx: &[u8], arch: Sm) -> Diagnostic {
        let ptxas = self.path.display();
        let version = directive(ptx, ".version").unwrap_or("?");
        let problem = if messages.contains("Unsupported .version") {
            Diagnostic::new(format!("the device code for {arch} is PTX {version}, which is too new for {ptxas}"))
                .remedy("name a newer toolkit with --cuda-path, compile with an older --cuda-feature=+ptxNN, or pass --no-cubin")
        } else {
            Diagnostic::new(format!("{ptxas} cannot compile the device code for {arch}"))
                .remedy("--save-temps keeps the PTX, and --no-cubin embeds it alone")
        };
        messages.lines().take(20).fold(problem, Diagnostic::place)
    }
}
