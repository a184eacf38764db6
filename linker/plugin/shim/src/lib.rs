//! The shared library that GNU ld, gold, mold, ar and nm load.
//!
//! It only translates: at the first bitcode file it starts the `ingot` that lies beside it, and passes on what the
//! host says. The optimizer is therefore compiled once and not again as a library, libLLVM never meets another copy
//! of itself in the host, and its fatal errors cannot end the host unannounced.

pub mod api;
mod server;
pub mod wire;

use api::{Status, tag};
use server::Server;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use wire::{Claim, Link, Question, Text};

/// The host's functions. ar and nm have only the first two.
#[derive(Clone, Copy, Default)]
struct Host {
    message: Option<api::Message>,
    add_symbols: Option<api::AddSymbols>,
    takes_kinds: bool,
    get_symbols: Option<api::GetSymbols>,
    add_input_file: Option<api::AddInputFile>,
}

#[derive(Default)]
struct State {
    host: Host,
    link: Link,
    server: Option<Server>,
    claimed: Vec<Claimed>,
    is_compiled: bool,
}

struct Claimed {
    handle: *mut c_void,
    /// The host keeps pointers into these, so they are never freed.
    symbols: *mut [api::Symbol],
}

// SAFETY: the pointers are only ever passed back to the host, under the lock.
unsafe impl Send for Claimed {}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The entry point. ar and nm call it again for each file.
///
/// # Safety
/// `offers` is a list as `plugin-api.h` describes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn onload(mut offers: *const api::Offer) -> Status {
    let mut host = Host::default();
    let mut link = Link::default();
    // SAFETY: the list ends with `END`, each tag says which field is set, and each function is called as declared.
    unsafe {
        while let api::Offer { tag, value } = &*offers
            && *tag != tag::END
        {
            match *tag {
                tag::OUTPUT_KIND => link.output_kind = value.number as u8,
                tag::OUTPUT_NAME => link.output = CStr::from_ptr(value.text).to_bytes().to_vec(),
                tag::OPTION => link.options.push(CStr::from_ptr(value.text).to_bytes().to_vec()),
                tag::REGISTER_CLAIM_FILE => {
                    (value.register_claim_file)(claim_file);
                }
                tag::REGISTER_ALL_SYMBOLS_READ => {
                    (value.register_hook)(all_symbols_read);
                }
                tag::REGISTER_CLEANUP => {
                    (value.register_hook)(clean_up);
                }
                tag::MESSAGE => host.message = Some(value.message),
                tag::ADD_INPUT_FILE => host.add_input_file = Some(value.add_input_file),
                tag::ADD_SYMBOLS if host.add_symbols.is_none() => host.add_symbols = Some(value.add_symbols),
                tag::ADD_SYMBOLS_V2 => {
                    host.add_symbols = Some(value.add_symbols);
                    host.takes_kinds = true;
                }
                tag::GET_SYMBOLS_V2 if host.get_symbols.is_none() => host.get_symbols = Some(value.get_symbols),
                tag::GET_SYMBOLS_V3 => host.get_symbols = Some(value.get_symbols),
                // Unless a plugin says that it knows version 1, mold runs the whole link twice.
                tag::GET_API_VERSION => {
                    let mut name = std::ptr::null();
                    let mut version = std::ptr::null();
                    (value.get_api_version)(c"Ingot".as_ptr(), c"1".as_ptr(), 0, 1, &mut name, &mut version);
                }
                _ => {}
            }
            offers = offers.add(1);
        }
    }
    let mut state = state();
    state.host = host;
    state.link = link;
    api::OK
}

extern "C" fn claim_file(file: &api::InputFile, claimed: &mut c_int) -> Status {
    *claimed = 0;
    if !is_bitcode(file) {
        return api::OK;
    }
    let outcome = state().claim(file);
    *claimed = outcome.is_ok().into();
    report(outcome)
}

extern "C" fn all_symbols_read() -> Status {
    if state().claimed.is_empty() {
        if is_llvm_gold_loaded() {
            say(api::WARNING, "unused, since LLVMgold takes the bitcode first; link without -flto, or with `ingot cc`");
        }
        return api::OK;
    }
    let (objects, host) = {
        let mut state = state();
        (state.compile(), state.host)
    };
    report(objects.and_then(|objects| {
        // SAFETY: the path is a C string that is never freed.
        let add = |path| host.add_input_file.is_some_and(|add| unsafe { add(leak(path)) } == api::OK);
        if objects.into_iter().all(add) { Ok(()) } else { Err("the linker refused a compiled object".to_owned()) }
    }))
}

extern "C" fn clean_up() -> Status {
    let server = state().server.take();
    if let Some(mut server) = server {
        server.finish();
    }
    api::OK
}

impl State {
    fn ask<T: wire::Wire>(&mut self, question: &Question) -> Result<T, String> {
        let server = match &mut self.server {
            Some(server) => server,
            none => none.insert(Server::start()?),
        };
        server.ask(question)
    }

    fn claim(&mut self, file: &api::InputFile) -> Result<(), String> {
        // SAFETY: the host names the file with a C string.
        let path = unsafe { CStr::from_ptr(file.name) };
        if self.is_compiled {
            let path = path.to_string_lossy();
            return Err(format!("the compiled code needs bitcode in {path}; name the missing symbol with -u"));
        }
        let claim = Claim { path: path.to_bytes().to_vec(), offset: file.offset as u64, size: file.size as u64 };
        let symbols: Vec<wire::Symbol> = self.ask(&Question { claim: Some(claim), link: None })?;
        let symbols = symbols.into_iter().map(|symbol| api::Symbol {
            name: leak(symbol.name),
            version: std::ptr::null(),
            definition: c_int::from(symbol.definition)
                | if self.host.takes_kinds { c_int::from(symbol.kind) << 8 } else { 0 },
            visibility: symbol.visibility.into(),
            size: symbol.size,
            comdat: symbol.comdat.map_or(std::ptr::null(), leak),
            resolution: 0,
        });
        let symbols: *mut [api::Symbol] = Box::into_raw(symbols.collect());
        self.claimed.push(Claimed { handle: file.handle, symbols });
        // SAFETY: the handle is the host's, and the symbols and their strings stay.
        let status =
            self.host.add_symbols.map(|add| unsafe { add(file.handle, symbols.len() as c_int, symbols.cast()) });
        if status == Some(api::OK) { Ok(()) } else { Err("the host refused the symbols of a file".to_owned()) }
    }

    fn compile(&mut self) -> Result<Vec<Text>, String> {
        self.is_compiled = true;
        let get_symbols = self.host.get_symbols.ok_or("this linker is too old")?;
        let resolutions = self.claimed.iter().map(|&Claimed { handle, symbols }| {
            // SAFETY: these are the handle and the symbols of an earlier `add_symbols`.
            match unsafe { (get_symbols(handle, symbols.len() as c_int, symbols.cast()), &*symbols) } {
                (api::OK, symbols) => Ok(Some(symbols.iter().map(|symbol| symbol.resolution as u8).collect())),
                (api::NO_SYMBOLS, _) => Ok(None),
                _ => Err("the linker gave no resolutions for a file"),
            }
        });
        let resolutions = resolutions.collect::<Result<_, _>>()?;
        let command_line = std::env::args_os().skip(1).map(OsStringExt::into_vec).collect();
        self.ask(&Question { claim: None, link: Some(Link { resolutions, command_line, ..self.link.clone() }) })
    }
}

fn is_bitcode(file: &api::InputFile) -> bool {
    // SAFETY: the descriptor is open during the call, and is not closed here.
    let opened = ManuallyDrop::new(unsafe { File::from_raw_fd(file.descriptor) });
    let mut magic = [0; 4];
    file.size >= 4
        && opened.read_exact_at(&mut magic, file.offset as u64).is_ok()
        && matches!(&magic, b"BC\xC0\xDE" | b"\xDE\xC0\x17\x0B")
}

/// `clang -flto` names LLVM's plugin before any other.
fn is_llvm_gold_loaded() -> bool {
    let is_other =
        |path: &str| path.contains("LLVMgold") && server::own_path().is_none_or(|own| own.as_os_str() != path);
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    maps.lines().filter_map(|line| line.get(line.find('/')?..)).any(is_other)
}

fn leak(text: Text) -> *const c_char {
    CString::new(text).unwrap_or_default().into_raw()
}

fn report(outcome: Result<(), String>) -> Status {
    match outcome {
        Ok(()) => api::OK,
        Err(problem) => {
            say(api::FATAL, &problem);
            api::FAILED
        }
    }
}

/// The lock must be free, since a fatal message runs `clean_up` on the way out.
fn say(level: c_int, text: &str) {
    let message = state().host.message;
    let text = CString::new(format!("Ingot's plugin: {text}")).unwrap_or_default();
    if let Some(message) = message {
        // SAFETY: the format takes one C string.
        unsafe { message(level, c"%s".as_ptr(), text.as_ptr()) };
    }
}
