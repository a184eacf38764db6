# shellcheck shell=bash
# ingot cargo with a library, a procedural macro, and a build script that makes a static C library.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
mkdir -p .cargo src helper macros
files <<'END'
--- Cargo.toml
workspace = {}
package = { name = "app", version = "0.1.0", edition = "2024" }
dependencies = { helper = { path = "helper" }, macros = { path = "macros" } }
profile.release.lto = true
--- .cargo/config.toml
build.rustflags = ["--cfg=configured", "--check-cfg=cfg(configured)"]
--- build.rs
use std::{env::var, process::Command};
// It chooses its tools as the cc crate does.
fn tool(name: &str) -> Command { Command::new(var(format!("HOST_{name}")).or(var(name)).unwrap_or(name.to_lowercase())) }
fn main() {
    let out = var("OUT_DIR").unwrap();
    assert!(tool("CC").args(["-O2", "-fPIC", "-c", "offset.c", "-o", &format!("{out}/offset.o")]).status().unwrap().success());
    assert!(tool("AR").current_dir(&out).args(["crs", "liboffset.a", "offset.o"]).status().unwrap().success());
    println!("cargo::rustc-link-search={out}\ncargo::rustc-link-lib=static=offset\ncargo::rerun-if-env-changed=HOST_CC");
}
--- offset.c
int offset_in_c(void) { return 2; }
--- src/main.rs
unsafe extern "C" { safe fn offset_in_c() -> i32; }
#[cfg(configured)]
fn main() { println!("{}", helper::twice(std::env::args().count() as i32 + macros::nineteen!()) + offset_in_c()); }
--- helper/Cargo.toml
package = { name = "helper", version = "0.1.0", edition = "2024" }
lib.path = "lib.rs"
--- helper/lib.rs
/// ```
/// assert_eq!(helper::twice(2), 4);
/// ```
pub fn twice(x: i32) -> i32 { if x > 99 { panic!("large") } else { 2 * x } }
--- macros/Cargo.toml
package = { name = "macros", version = "0.1.0", edition = "2024" }
lib = { path = "lib.rs", proc-macro = true }
--- macros/lib.rs
#[proc_macro]
pub fn nineteen(_: proc_macro::TokenStream) -> proc_macro::TokenStream { "19".parse().unwrap() }
END
export CARGO_NET_OFFLINE=true

# The user's own wrapper still runs.
printf '#!/bin/sh\necho "$@" >>"%s/wrapped"\nexec "$@"\n' "$PWD" >wrapper
chmod +x wrapper
RUSTC_WRAPPER=$PWD/wrapper prints 42 ingot cargo run --release
has 'crate-name=app .*-Clinker-plugin-lto' cat wrapped
lacks ' -C ?lto' cat wrapped
linked_by_ingot target/release/app
lacks 'offset_in_c|twice' llvm-nm-22 target/release/app
has 'lib.rs - twice .* ok' ingot cargo test --release --doc -p helper

# Without clang, the C code stays outside and the rest is as before.
INGOT_CC=absent ingot cargo install --path . --root installed
prints 42 installed/bin/app
linked_by_ingot installed/bin/app
has offset_in_c llvm-nm-22 installed/bin/app
lacks twice llvm-nm-22 installed/bin/app

# An unoptimized build, and then plain cargo in the same folder.
prints 42 ingot cargo run
linked_by_ingot target/debug/app
prints 42 cargo run
lacks 'Linker: ingot' readelf -p .comment target/debug/app

# Another linker gets the plugin, in the build script and the macro as well.
RUSTFLAGS='--cfg=configured -Clink-arg=-fuse-ld=mold' prints 42 ingot cargo run --release
has mold readelf -p .comment target/release/app
lacks 'offset_in_c|twice' llvm-nm-22 target/release/app
