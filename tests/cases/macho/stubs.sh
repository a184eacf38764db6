# shellcheck shell=bash
# Text stubs of both versions, with private and public re-exports and older homes, bind as they do in ld64.lld.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
extern int outer, private_inner, public_inner, weak_one, moved;
extern _Thread_local int per_thread;
extern int class __asm__("_OBJC_CLASS_$_Thing"), meta __asm__("_OBJC_METACLASS_$_Thing");
int main(void) { return outer + private_inner + public_inner + weak_one + moved + per_thread + class + meta; }
END
cat >libv4.tbd <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos, x86_64-macos ]
install-name: '/usr/lib/libouter.dylib'
current-version: 1.10
reexported-libraries:
  - targets: [ arm64-macos, x86_64-macos ]
    libraries: [ '/usr/lib/private/libinner.dylib', '/usr/lib/libpublic.dylib' ]
exports:
  - targets: [ arm64-macos, x86_64-macos ]
    symbols: [ _outer, '$ld$previous$/usr/lib/libold.dylib$2.0$1$10.0$14.0$_moved$' ]
    weak-symbols: [ _weak_one ]
    thread-local-symbols: [ _per_thread ]
    objc-classes: [ Thing ]
  - targets: [ x86_64-macos ]
    symbols: [ _only_intel ]
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos, x86_64-macos ]
install-name: '/usr/lib/private/libinner.dylib'
exports:
  - targets: [ arm64-macos, x86_64-macos ]
    symbols: [ _private_inner ]
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos, x86_64-macos ]
install-name: '/usr/lib/libpublic.dylib'
compatibility-version: 3
exports:
  - targets: [ arm64-macos, x86_64-macos ]
    symbols: [ _public_inner ]
...
END
llvm-readtapi-22 --filetype=tbd-v5 libv4.tbd -o libv5.tbd
has '"tapi_tbd_version": 5' cat libv5.tbd
mac_cc -c main.c

# bindings LINKER LIBRARY: each import with its dylib, and each dylib with its versions.
bindings() {
    $1 main.o -L. "-l$2" -o app
    llvm-nm-22 -mu app | grep -v dyld_stub_binder
    dump --dylibs-used app | sort
}
expected=$(bindings mac_lld v4)
prints "$expected" bindings mac_link v4
prints "$expected" bindings mac_link v5
has '_private_inner \(from libouter\)' bindings mac_link v5
has '_public_inner \(from libpublic\)' bindings mac_link v5
has '_moved \(from libold\)' bindings mac_link v5

# Newer SDKs list targets that did not exist, and leave arm64 to arm64e. Editors add marks and carriage returns.
{ printf '\xEF\xBB\xBF' && sed 's/arm64-macos/arm64e.x1-macos, arm64e-macos/; s/$/\r/' libv4.tbd; } >libnew.tbd
prints "$expected" bindings mac_link new

fails mac_link main.o -L. -lv4 -Wl,-u,_only_intel
has 'undefined symbol: _only_intel' cat errors
sed 's/-macos/-ios/g' libv4.tbd >libphone.tbd
fails mac_link main.o libphone.tbd
has 'libphone.tbd is for arm64-ios and x86_64-ios, but the link is for arm64 macOS' cat errors
sed '/tbd-version/d' libv4.tbd >libold.tbd
fails mac_link main.o libold.tbd
has 'only versions 4 and 5' cat errors
