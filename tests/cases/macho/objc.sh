# shellcheck shell=bash
# -ObjC loads classes and categories, their metadata survives LTO and stripping, and selector stubs send messages.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- root.h
__attribute__((objc_root_class)) @interface Root { void *isa; }
+ (int)answer;
@end
--- root.m
#include "root.h"
@implementation Root
+ (int)answer { return 42; }
@end
--- category.m
#include "root.h"
@implementation Root (Extra)
- (int)extra { return [Root answer]; }
@end
--- main.c
#include <stdio.h>
void send(const char *) __asm__("_objc_msgSend$greet:");
void objc_msgSend(const char *receiver, const char *selector) { printf("%s %s\n", receiver, selector); }
char _objc_empty_cache;
int main(void) { send("self"); }
END
for each in arm64:13 x86_64:11; do
    target "$each"
    for form in -fno-lto -flto; do
        mac_cc -O2 $form -c root.m category.m main.c
        rm -f libclasses.a
        llvm-ar-22 rc libclasses.a root.o category.o
        mac_link main.o libclasses.a -o app
        lacks Root llvm-nm-22 app
        mac_link main.o libclasses.a -ObjC -Wl,-dead_strip -o app
        prints "self greet:" mac_run app
        has '\+\[Root answer\]' llvm-nm-22 app
        has '\-\[Root\(Extra\) extra\]' llvm-nm-22 app
        has '__objc_catlist +00000008' dump --section-headers app
        has '__objc_imageinfo +00000008' dump --section-headers app
    done
    sound app
done
