//! Compiles the shim to a shared library for the `ingot` binary to carry, since `cargo install` installs only programs.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=shim/src");
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["shim/src/lib.rs", "--crate-name=ingot_plugin", "--crate-type=cdylib", "--edition=2024"]);
    rustc.args(["-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols", "-Ctarget-feature=-crt-static"]);
    rustc.args(["--target", &variable("TARGET")]).args(env::var("RUSTC_LINKER").map(|path| format!("-Clinker={path}")));
    if variable("CARGO_CFG_TARGET_VENDOR") != "apple" {
        // ar and nm unload a plugin before they read the symbols that it gave them.
        rustc.arg("-Clink-arg=-Wl,-z,nodelete");
    }
    let library = Path::new(&variable("OUT_DIR")).join("plugin.so");
    // `cargo check` for another target has no linker for it, and needs no plugin.
    let is_foreign = variable("TARGET") != variable("HOST");
    if !rustc.arg("-o").arg(&library).status().is_ok_and(|status| status.success()) {
        assert!(is_foreign, "cannot compile the linker plugin");
        println!("cargo::warning=cannot link the linker plugin for this target, so Ingot will have none");
        std::fs::write(library, []).expect("OUT_DIR is writable");
    }
}
