# shellcheck shell=bash
# A failed link leaves the previous output and no stray file; a device or a running program is not disturbed.
mkdir out
echo 'int getchar(void); int main(void) { return getchar() != 120; }' >good.c
echo 'int absent(void); int main(void) { return absent(); }' >undefined.c
echo 'char before[3ul << 30], after; int main(int n, char **words) { return before[n] + after; }' >overflow.c
cc -c good.c undefined.c overflow.c
link_c good.o -o out/app
cp out/app previous
for object in undefined.o overflow.o; do
    # The compiler driver deletes the output of a failed link, so the linker is run directly.
    fails "$INGOT" -e main $object -o out/app
    cmp previous out/app
    prints app ls -A out
done

mkfifo pipe
cat pipe >piped &
link_c good.o -o pipe
wait $!
[ -p pipe ]
cmp previous piped
link_c good.o -o /dev/null
[ -c /dev/null ]

out/app <pipe &
exec 3>pipe
link_c good.o -s -o out/app
echo x >&3
wait $!

fails "$INGOT" -e main -z undefs good.o -o absent/app
grep -q "cannot write absent/app" errors
