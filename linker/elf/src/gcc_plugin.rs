//! Hosts GCC's own LTO plugin, which reads the symbols of GCC's objects and has `lto-wrapper` compile them.
//!
//! The plugin compiles every file that it has claimed, while resolution needs the symbols of all archive members before it
//! knows which ones join. So the plugin is loaded twice: once to list symbols, and once for the files that were chosen.
//! Its callbacks have no context, so what they exchange is in a static, and one thread at a time has the plugin.

use crate::options::Options;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_lto_interface::OutputKind;
use ingot_plugin_shim::api::{self, ClaimFile, InputFile, Offer, Status, Value, output, tag};
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SHARED_LIBRARY: u8 = 2;
/// The plugin refuses to start without it.
const GET_SYMBOLS_V1: c_int = 9;
/// The options that gcc gives its plugin, other than the path of `lto-wrapper`. Those for `-pass-through` ask for archives
/// to be searched again, which always happens.
const OWN_OPTIONS: [&str; 2] = ["-fresolution=", "-linker-output-"];

/// Where an object is on disk.
#[derive(Clone)]
pub struct Location {
    pub path: PathBuf,
    pub offset: u64,
    pub size: u64,
}

pub struct Symbol {
    pub name: Vec<u8>,
    /// Constants of [`api::definition`] and [`api::visibility`].
    pub definition: u8,
    pub visibility: u8,
    pub comdat: Option<Vec<u8>>,
}

type Hook = extern "C" fn() -> Status;

struct Exchange {
    claim_file: Option<ClaimFile>,
    all_symbols_read: Option<Hook>,
    cleanup: Option<Hook>,
    symbols: Vec<Symbol>,
    /// For each claimed file, in the order of its symbols.
    resolutions: Vec<Vec<u8>>,
    objects: Vec<PathBuf>,
}

impl Exchange {
    const EMPTY: Self = Self {
        claim_file: None,
        all_symbols_read: None,
        cleanup: None,
        symbols: Vec::new(),
        resolutions: Vec::new(),
        objects: Vec::new(),
    };
}

static EXCHANGE: Mutex<Exchange> = Mutex::new(Exchange::EMPTY);
static IN_USE: Mutex<()> = Mutex::new(());

fn exchange() -> MutexGuard<'static, Exchange> {
    EXCHANGE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The fields are dropped in this order.
pub struct Plugin {
    _library: libloading::Library,
    _options: Vec<CString>,
    claimed: usize,
    _turn: MutexGuard<'static, ()>,
}

impl Plugin {
    pub fn load(path: &Path, options: &Options) -> Result<Self> {
        let turn = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        *exchange() = Exchange::EMPTY;
        let cannot_load = |why: &dyn std::fmt::Display| -> Error {
            Diagnostic::new(format!("cannot load GCC's plugin {}: {why}", path.display())).into()
        };
        let given = options.lto_arguments.iter().filter_map(|argument| argument.strip_prefix("plugin-opt="));
        let is_own = |word: &&str| word.ends_with("lto-wrapper") || OWN_OPTIONS.iter().any(|it| word.starts_with(it));
        let mut words: Vec<&str> = given.filter(is_own).collect();
        let kind = match options.output_kind() {
            OutputKind::Executable => output::EXECUTABLE,
            OutputKind::PositionIndependentExecutable => output::POSITION_INDEPENDENT_EXECUTABLE,
            OutputKind::SharedLibrary => SHARED_LIBRARY,
            OutputKind::Relocatable => {
                // As with bitcode, the object is to hold machine code.
                words.extend(["-linker-output-known", "-flinker-output=nolto-rel"]);
                output::RELOCATABLE
            }
        };
        let words: Vec<CString> = words.into_iter().filter_map(|word| CString::new(word).ok()).collect();
        // SAFETY: on the processors that run Ingot, variable arguments that are pointers are passed like fixed ones.
        let message = unsafe { std::mem::transmute::<unsafe extern "C" fn(_, _, _, _) -> _, api::Message>(message) };
        let mut offers = vec![
            (tag::MESSAGE, Value { message }),
            (tag::OUTPUT_KIND, Value { number: kind.into() }),
            (tag::REGISTER_CLAIM_FILE, Value { register_claim_file }),
            (tag::REGISTER_ALL_SYMBOLS_READ, Value { register_hook: register_all_symbols_read }),
            (tag::REGISTER_CLEANUP, Value { register_hook: register_cleanup }),
            (tag::ADD_SYMBOLS, Value { add_symbols }),
            (GET_SYMBOLS_V1, Value { get_symbols }),
            (tag::GET_SYMBOLS_V2, Value { get_symbols }),
            (tag::ADD_INPUT_FILE, Value { add_input_file }),
        ];
        offers.extend(words.iter().map(|word| (tag::OPTION, Value { text: word.as_ptr() })));
        offers.push((tag::END, Value { number: 0 }));
        let offers: Vec<Offer> = offers.into_iter().map(|(tag, value)| Offer { tag, value }).collect();
        // SAFETY: the command line names this library as a linker plugin, whose entry point has this type. The options
        // outlive it.
        let library = unsafe {
            let library = libloading::Library::new(path).map_err(|error| cannot_load(&error))?;
            let onload = library.get::<unsafe extern "C" fn(*const Offer) -> Status>("onload");
            if onload.map_err(|error| cannot_load(&error))?(offers.as_ptr()) != api::OK {
                return Err(cannot_load(&"it refuses to start"));
            }
            library
        };
        Ok(Self { _library: library, _options: words, claimed: 0, _turn: turn })
    }

    /// Hands a file to the plugin, and returns its symbols. `name` is for messages.
    pub fn claim(&mut self, name: &str, location: &Location) -> Result<Vec<Symbol>> {
        let cannot_open = |error| Diagnostic::new(format!("cannot open {}: {error}", location.path.display()));
        let file = File::open(&location.path).map_err(cannot_open)?;
        let path = CString::new(location.path.as_os_str().as_bytes()).unwrap_or_default();
        let input = InputFile {
            name: path.as_ptr(),
            descriptor: file.as_raw_fd(),
            offset: location.offset as i64,
            size: location.size as i64,
            handle: std::ptr::without_provenance_mut(self.claimed),
        };
        let mut is_claimed = 0;
        let claim_file = exchange().claim_file;
        if claim_file.is_none_or(|claim_file| claim_file(&input, &mut is_claimed) != api::OK) || is_claimed == 0 {
            let error = Diagnostic::new(format!("GCC's plugin cannot read {name}"));
            return Err(error.remedy("rebuild it with the gcc that runs the link").into());
        }
        self.claimed += 1;
        Ok(std::mem::take(&mut exchange().symbols))
    }

    /// Compiles the claimed files, given the resolution of each of their symbols.
    pub fn compile(self, resolutions: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        exchange().resolutions = resolutions;
        let all_symbols_read = exchange().all_symbols_read;
        let has_succeeded = all_symbols_read.is_some_and(|hook| hook() == api::OK);
        let paths = std::mem::take(&mut exchange().objects);
        let objects: std::io::Result<Vec<_>> = paths.iter().map(fs::read).collect();
        clean_up();
        match objects {
            Ok(objects) if has_succeeded => Ok(objects),
            Ok(_) => Err(Diagnostic::new("GCC's LTO failed").into()),
            Err(error) => Err(Diagnostic::new(format!("cannot read what GCC's LTO wrote: {error}")).into()),
        }
    }
}

/// Has the plugin remove its temporary files.
fn clean_up() {
    let cleanup = exchange().cleanup.take();
    if let Some(cleanup) = cleanup {
        cleanup();
    }
}

extern "C" fn register_claim_file(hook: ClaimFile) -> Status {
    exchange().claim_file = Some(hook);
    api::OK
}

extern "C" fn register_all_symbols_read(hook: Hook) -> Status {
    exchange().all_symbols_read = Some(hook);
    api::OK
}

extern "C" fn register_cleanup(hook: Hook) -> Status {
    exchange().cleanup = Some(hook);
    api::OK
}

/// # Safety
/// `text` is null or a C string.
unsafe fn copy(text: *const c_char) -> Vec<u8> {
    // SAFETY: as the caller promises.
    if text.is_null() { Vec::new() } else { unsafe { CStr::from_ptr(text) }.to_bytes().to_vec() }
}

unsafe extern "C" fn add_symbols(_: *mut c_void, count: c_int, symbols: *const api::Symbol) -> Status {
    for index in 0..count.max(0) as usize {
        // SAFETY: the plugin passes `count` symbols, whose texts are C strings or null.
        let symbol = unsafe {
            let symbol = &*symbols.add(index);
            Symbol {
                name: copy(symbol.name),
                definition: symbol.definition as u8,
                visibility: symbol.visibility as u8,
                comdat: Some(copy(symbol.comdat)).filter(|key| !key.is_empty()),
            }
        };
        exchange().symbols.push(symbol);
    }
    api::OK
}

unsafe extern "C" fn get_symbols(handle: *mut c_void, count: c_int, symbols: *mut api::Symbol) -> Status {
    let exchange = exchange();
    let resolutions = exchange.resolutions.get(handle.addr()).filter(|all| all.len() == count as usize);
    let Some(resolutions) = resolutions else { return api::FAILED };
    for (index, &resolution) in resolutions.iter().enumerate() {
        // SAFETY: the plugin passes `count` symbols.
        unsafe { (*symbols.add(index)).resolution = resolution.into() };
    }
    api::OK
}

unsafe extern "C" fn add_input_file(path: *const c_char) -> Status {
    // SAFETY: the plugin passes a C string.
    let path = unsafe { copy(path) };
    exchange().objects.push(OsStr::from_bytes(&path).into());
    api::OK
}

/// The plugin's formats hold at most two `%s`. It does not expect a fatal message to return.
unsafe extern "C" fn message(
    level: c_int,
    format: *const c_char,
    first: *const c_char,
    second: *const c_char,
) -> Status {
    // SAFETY: the format is a C string.
    let format = String::from_utf8_lossy(&unsafe { copy(format) }).into_owned();
    let mut parts = format.split("%s");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (argument, part) in [first, second].into_iter().zip(parts) {
        if !text.contains('%') {
            // SAFETY: no other conversion came before, so this argument is the string for this one.
            text += &String::from_utf8_lossy(&unsafe { copy(argument) });
        }
        text += part;
    }
    let severity = if level > api::WARNING { "error" } else { "warning" };
    eprintln!("ingot: {severity}: GCC's plugin: {text}");
    if level == api::FATAL {
        clean_up();
        std::process::exit(1);
    }
    api::OK
}
