//! The worker's own side: it loads libLLVM and answers requests until the link closes its input.

use super::protocol::{self, Loaded, ROLE, Request, Setup};
use crate::host::Host;
use ingot_diagnostics::Result;
use serde::Serialize;
use std::io;
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// libLLVM recurses deeply.
const STACK_SIZE: usize = 64 << 20;

#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = serve_if_worker;

/// This thread only reads, so that the worker ends with the link even in the middle of a job.
extern "C" fn serve_if_worker() {
    if std::env::var_os(ROLE).is_none() {
        return;
    }
    let mut input = io::stdin().lock();
    let mut next = || protocol::receive(&mut input, &mut Vec::new()).ok();
    let Some(setup) = next().and_then(|message| postcard::from_bytes::<Setup>(&message).ok()) else { exit(1) };
    let reports_at_end = setup.options.iter().any(|option| option.contains("-time-passes"));
    let (sender, requests) = mpsc::channel();
    let Ok(server) = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || serve(&setup, &requests)) else {
        eprintln!("out of memory for a stack");
        exit(1)
    };
    while let Some(request) = next() {
        let _ = sender.send(request);
    }
    if reports_at_end {
        drop(sender);
        let _ = server.join();
    }
    exit(0)
}

fn serve(setup: &Setup, requests: &Receiver<Vec<u8>>) {
    let host = match Host::load(setup) {
        Ok(host) => host,
        Err(error) => return reply::<Loaded>(Err(error)),
    };
    reply(Ok(Loaded { path: host.library.path.clone(), version: host.library.version }));
    for message in requests {
        let Ok(request) = postcard::from_bytes(&message) else { exit(1) };
        // The link waits for a reply or for this process to end, so a panic must not end only the thread.
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| answer(&host, request))).is_err() {
            std::process::abort();
        }
    }
    host.shut_down();
}

fn answer(host: &Host, request: Request<'_>) {
    match request {
        Request::ParseOptions(words) => {
            host.parse_options(&words);
            reply(Ok(()));
        }
        Request::HostCpu => reply(Ok(host.cpu())),
        Request::Compile(invocation, stages, tools) => reply(host.compile(&invocation, &stages, tools.as_ref())),
        Request::Translate { invocation, as_assembly } => reply(host.translate(&invocation, as_assembly)),
        Request::DataLayout(invocation) => reply(host.data_layout(&invocation)),
        Request::Upgrade { name, bitcode } => reply(host.upgrade(name, bitcode)),
        Request::Verify { name, bitcode } => reply(host.verify(name, bitcode)),
    }
}

fn reply<T: Serialize>(result: Result<T>) {
    if protocol::send(&mut io::stderr(), &result.map_err(|error| error.0)).is_err() {
        exit(1);
    }
}

/// Skips LLVM's static destructors, which are slow and could run under the feet of a job.
fn exit(status: i32) -> ! {
    // SAFETY: it may be called at any time.
    unsafe { libc::_exit(status) }
}
