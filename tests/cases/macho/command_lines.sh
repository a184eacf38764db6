# shellcheck shell=bash
# Each command line that clang and rustc send gives a program that runs, and the same one from any folder.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
target x86_64:13
files <<'END'
--- main.c
#include <stdio.h>
int twice(int);
int main(int count, char **arguments) { printf("%d\n", twice(count + 20)); }
--- twice.c
int twice(int x) { return 2 * x; }
END
mac_cc -O2 -flto -c main.c twice.c
for variant in -w -fuse-ld=lld -mlinker-version=900; do
    mac_cc --ld-path="$INGOT" "$variant" -flto main.o twice.o -o app
    prints 42 mac_run app
    lacks _twice llvm-nm-22 app
done

# Neither the folder, the threads, the cache nor the way that the inputs are named changes a byte.
mkdir -p "other folder"
cp main.o twice.o "other folder"
printf '\xEF\xBB\xBFmain.o\r\ntwice.o\r\n' >list
echo "-arch x86_64 -platform_version macos 13 13 -syslibroot '$SDK' -rpath @loader_path/x -lSystem" >arguments
mac_ld main.o twice.o -lSystem -rpath @loader_path/x -rpath @loader_path/x -cache_path_lto cache -o app
"$INGOT" @arguments -filelist "list,other folder" --threads=1 --no-lto-cache -o "other folder/app"
cmp app "other folder/app"
test -n "$(ls cache)"
mac_ld main.o twice.o -lSystem -rpath @loader_path/x -o renamed
[ "$(llvm-otool-22 -l app | grep uuid)" != "$(llvm-otool-22 -l renamed | grep uuid)" ]

# rustc, with the standard library left out: it need not be installed for these targets.
files <<'END'
--- base.rs
#![feature(no_core, lang_items)]
#![no_core]
#[lang = "pointee_sized"] pub trait PointeeSized {}
#[lang = "meta_sized"] pub trait MetaSized: PointeeSized {}
#[lang = "sized"] pub trait Sized: MetaSized {}
#[lang = "copy"] pub trait Copy {}
#[link(name = "System")]
extern "C" { fn twice(x: i32) -> i32; fn putchar(c: i32) -> i32; }
pub fn print_twice(x: i32) { unsafe { putchar(twice(x)); } }
--- main.rs
#![feature(no_core)]
#![no_core]
#![no_main]
extern crate base;
#[no_mangle]
extern "C" fn main() -> i32 { base::print_twice(33); 0 }
END
rust() { SDKROOT=$SDK RUSTC_BOOTSTRAP=1 rustc -O -Cpanic=abort --target "${cpu/arm64/aarch64}-apple-darwin" -L. "$@"; }
for each in x86_64:10.12 arm64:11; do
    target "$each"
    mac_cc -O2 -flto=thin -c twice.c
    rust --crate-type=rlib base.rs
    link=(main.rs -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--target="$cpu-apple-macos$macos"
        -Clink-arg=--ld-path="$INGOT" -Clink-arg=twice.o -o "rust-$cpu")
    rust "${link[@]}" -Clink-arg=-Wl,--no-rlib-lto
    has print_twice llvm-nm-22 "rust-$cpu"
    rust "${link[@]}"
    lacks twice llvm-nm-22 "rust-$cpu"
    prints B mac_run "rust-$cpu"
done
has LC_VERSION_MIN_MACOSX dump --private-headers rust-x86_64
sound app rust-x86_64 rust-arm64
