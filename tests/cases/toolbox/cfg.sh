# shellcheck shell=bash
# Graphviz reads the graphs, and names come out as they went in.
files <<'END'
--- in.ll
declare void @outside()
define void @"<b>&lt; \22]\\N {a|b}"() {
  ret void
}
define i32 @main(i32 %x, ptr %pointer) {
entry:
  switch i32 %x, label %done [ i32 -7, label %loop ]
loop:
  call void @outside()
  call void @outside()
  call void %pointer()
  call void @"<b>&lt; \22]\\N {a|b}"()
  %again = icmp eq i32 %x, 3
  br i1 %again, label %loop, label %done
done:
  ret i32 0
}
END
texts() { python3 -c 'import sys, xml.etree.ElementTree as tree
for it in tree.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}text"): print(it.text)' "$1"; }
"$INGOT" cfg in.ll --function=main | dot -Tplain >layout
prints 3 grep -c '^node' layout
prints 4 grep -c '^edge' layout
has '^edge f2b1 f2b1 .* true ' cat layout
has '^edge f2b0 f2b1 .* -7 ' cat layout
has 'icmp eq' "$INGOT" cfg in.ll
lacks 'icmp eq' "$INGOT" cfg -cfg-only in.ll
"$INGOT" cfg --cfg-only --loops --liveness in.ll --function=main >analyses
dot -Tplain analyses >/dev/null
prints 1 grep -c '; loop %loop, depth 1' analyses
prints 2 grep -c '; live in: %x %pointer' analyses

"$INGOT" cfg in.ll -o blocks.svg
"$INGOT" cfg --callgraph --format=svg in.ll >calls.svg
for picture in blocks.svg calls.svg; do texts "$picture" | grep -Fx '<b>&lt; "]\N {a|b}'; done
has '^2$' texts calls.svg
has 'through a pointer' texts calls.svg
fails "$INGOT" cfg in.ll --function=absent
