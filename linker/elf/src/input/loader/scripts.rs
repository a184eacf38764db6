//! Reads linker scripts, and the options that stand for their assignments, and loads the files that they name.

use super::{Loader, Named, mention};
use crate::input::object_file;
use crate::input::search::as_path;
use crate::input::widen::widen;
use crate::options::InputMode;
use crate::script::{Command, Parser};
use ingot_diagnostics::{Diagnostic, Result};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

impl<'data> Loader<'data> {
    pub(super) fn add_script(&mut self, script: &Path, text: &'data [u8], mode: InputMode) -> Result<()> {
        let identity = script.canonicalize().unwrap_or_else(|_| script.to_owned());
        if self.open_scripts.contains(&identity) {
            return Err(Diagnostic::new(format!("linker script {} includes itself", script.display())).into());
        }
        let storage = self.storage;
        let keep = |path: &Path| as_path(storage.keep(path.as_os_str().as_bytes().to_vec()));
        let mut combined = std::mem::take(&mut self.script);
        let mut include = |name: &[u8], earlier: &[Command<'_>]| {
            let path = self.search.script(as_path(name), earlier);
            Ok((keep(&path), self.open_text(&path).map_err(|error| mention(error, script))?))
        };
        let commands = Parser::new(keep(script), text, &mut combined, storage, &mut include).read_script();
        self.script = combined;
        let commands = commands?;
        self.open_scripts.push(identity);
        let result = self.run_commands(commands, script, mode);
        self.open_scripts.pop();
        result.map_err(|error| mention(error, script))
    }

    fn run_commands(&mut self, commands: Vec<Command<'_>>, script: &Path, mode: InputMode) -> Result<()> {
        for command in commands {
            match command {
                Command::SearchDirectory(folder) => self.search.add(as_path(folder)),
                Command::Startup(name) => {
                    let earlier = self.pending.len();
                    self.add_file(&self.search.script_input(name, script), Named::ByPath, mode)?;
                    self.pending.rotate_left(earlier);
                }
                Command::Input { name, as_needed } => {
                    let mode = InputMode { as_needed: mode.as_needed || as_needed, ..mode };
                    if let Some(library) = name.strip_prefix(b"-l") {
                        self.add_library(library, mode)?;
                    } else {
                        let named = if name.contains(&b'/') { Named::ByPath } else { Named::BySearch };
                        self.add_file(&self.search.script_input(name, script), named, mode)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn add_definition(&mut self, text: &'data [u8]) -> Result<()> {
        let mut include = |_: &[u8], _: &[Command<'_>]| Err(Diagnostic::new("--defsym cannot include a file").into());
        Parser::new(Path::new("--defsym"), text, &mut self.script, self.storage, &mut include).read_definition()
    }

    /// `--just-symbols` defines each global of a linked file as the number that it is there.
    pub(super) fn add_symbols_of(&mut self, path: &Path) -> Result<()> {
        let symbols = widen(self.open(path)?, self.storage).and_then(object_file::linked_globals);
        let symbols = symbols.map_err(|it| it.in_file(&path.display().to_string()))?;
        for (name, value) in symbols {
            let symbol = [b"\"", name, b"\""].concat();
            let value = value.to_string();
            let text = [&symbol[..], b" = DEFINED(", &symbol, b") ? ", &symbol, b" : ", value.as_bytes()].concat();
            self.add_definition(self.storage.keep(text))?;
        }
        Ok(())
    }
}
