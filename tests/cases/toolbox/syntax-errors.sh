# shellcheck shell=bash
# An error in text shows its line, its column and a caret, and nothing is written.
printf '; é\r\ndefine i32 @f() {\r\n\t%%"é" = ad i32 1, 2\r\n}\r\n' >bad.ll
fails "$INGOT" as bad.ll
# shellcheck disable=SC2016
prints "$(printf '%s\n' 'ingot: error: bad.ll:3:9: expected an instruction, found `ad`' \
    $'    \t%"é" = ad i32 1, 2' $'    \t       ^')" tail -n 3 errors
[ ! -e bad.bc ]

# rejects PATTERN TEXT
rejects() {
    echo "$2" >bad.ll
    fails "$INGOT" as bad.ll
    has "bad.ll:$1" cat errors
}
rejects '1:27: .%x. is not defined' 'define i32 @f() { ret i32 %x }'
rejects '1:33: this has the type .i8., but .i32. is needed' 'define i32 @f(i8 %x) {  ret i32 %x }'
rejects '1:19: the operands do not fit' 'define i32 @f() { ret i8 0 }'
rejects '1:38: .*terminator' 'define void @f() { %x = add i8 1, 2  }'
rejects '1:19: a definition does not dominate' 'define i8 @f() {  %x = add i8 %y, 1  %y = add i8 1, 1  ret i8 %x }'
rejects '1:18: the next free number is 1' 'define i8 @f() { %0 = add i8 1, 1  ret i8 %0 }'
rejects '1:16: this .\{. is never closed' 'define i8 @f() { ret i8 0'
rejects '1:18: .@g. is defined twice' '@g = global i8 0 @g = global i8 1'
rejects '1:22: this has the type .\[3 x i8\].' '@s = global [2 x i8] c"abc"'
rejects '1:19: this type cannot hold' '@f = global float 0x3FB999999999999A'
rejects '1:13: a type cannot contain itself' '%t = type { %t }'
rejects '1:8: .!1. is not defined' '!0 = !{!1}'
rejects '1:14: .*no such field' '!0 = !DIFile(name: "a")'
rejects '1:38: since LLVM 3.7' 'define i32 @f(i32* %p) {   %x = load i32* %p  ret i32 %x }'
rejects '1:1: expected a definition' 'int main() {}'
rejects '1:.*nested too deeply' "@g = external global $(printf '{%.0s' {1..5000}) i8 $(printf '}%.0s' {1..5000})"
