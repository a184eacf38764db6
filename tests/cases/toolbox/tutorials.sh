# shellcheck shell=bash
# Text is accepted as people copy and save it, and as older compilers wrote it.
cp "$TESTS/cases/toolbox/sources/tutorial.ll" plain.ll
sed 's/$/\r/' plain.ll >crlf.ll
{ printf '\xEF\xBB\xBF' && cat crlf.ll; } >marked.ll
sed 's/^  /\xC2\xA0\xC2\xA0/' plain.ll >web.ll
iconv -f UTF-8 -t UTF-16 crlf.ll >wide.ll
"$INGOT" as <plain.ll >plain.bc
prints 'sum 80' lli-22 plain.bc
for variant in crlf marked web wide; do "$INGOT" as <"$variant.ll" | cmp - plain.bc; done

# Old debug intrinsics become records.
clang-14 -O1 -g -S -emit-llvm "$TESTS/cases/toolbox/sources/old.c" -o old.ll
has 'call void @llvm.dbg.value' cat old.ll
"$INGOT" as old.ll
prints '' opt-22 -passes=verify -disable-output old.bc
has '#dbg_value\(' llvm-dis-22 old.bc -o -
prints '55 b' lli-22 old.bc
