# shellcheck shell=bash
# The map, the trace, the dependency file and the times name what took part in the link.
echo 'int used(void); int main(void) { return used(); }' >main.c
echo 'int used(void) { return 0; }' >used.c
echo 'int spare(void) { return 0; }' >spare.c
cc -c main.c used.c spare.c
llvm-ar-22 rc libparts.a used.o spare.o
link_c main.o libparts.a -Wl,-Map=map,--trace,-y,used,--dependency-file=rule,--time -o app >trace 2>timings
grep -Fq "libparts.a(used.o):(.text)" map
grep -Eq "^ *$(llvm-nm-22 app | awk '$3 == "used" { sub(/^0+/, "", $1); print $1 }') .* used$" map
grep -Fxq "main.o: reference to used" trace
lacks spare cat trace
grep -Fxq "libparts.a:" rule
grep -q "ms  .*write output" timings
