# shellcheck shell=bash
# `ingot cargo` links bare-metal targets with Ingot, from bitcode. The crate does without `core`, which is not installed.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
mkdir src
files <<'EOF'
--- Cargo.toml
[package]
name = "blink"
version = "0.0.0"
edition = "2024"
[workspace]
--- src/main.rs
#![allow(internal_features)]
#![feature(no_core, lang_items)]
#![no_core]
#![no_main]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[unsafe(no_mangle)]
extern "C" fn _start() -> ! { loop {} }
EOF
for target in thumbv7em-none-eabihf:ARM riscv32imac-unknown-none-elf:RISC-V aarch64-unknown-none:AArch64; do
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Clink-arg=--save-temps ingot cargo build -q --release --target "${target%:*}"
    folder=target/${target%:*}/release
    linked_by_ingot "$folder/blink"
    has "Machine: +${target#*:}" readelf -h "$folder/blink"
    has '\.lto\..*\.bc' ls "$folder/deps"
done
