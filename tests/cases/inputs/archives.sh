# shellcheck shell=bash
# Members are found in every archive format, with or without an index, and whatever their names.
echo 'int first(void), second(void); int main(void) { return first() + second() != 3; }' >main.c
mkdir a b
echo 'int first(void) { return 1; }' >a/a_member_with_a_long_name.c
echo 'int second(void) { return 2; }' >b/a_member_with_a_long_name.c
echo 'int missing(void); int spare(void) { return missing(); }' >spare.c
echo "not an object" >notes.txt
for folder in a b; do (cd $folder && cc -c ./*.c); done
cc -c main.c spare.c
members=(a/*.o b/*.o spare.o notes.txt)
llvm-ar-22 qc --format=gnu gnu.a "${members[@]}"
llvm-ar-22 qc --format=bsd bsd.a "${members[@]}"
llvm-ar-22 qcS unindexed.a "${members[@]}"
llvm-ar-22 qc --thin a/thin.a "${members[@]}"
# The index of this one does not know its last members.
llvm-ar-22 qc stale.a spare.o
cp a/*.o one.o && cp b/*.o two.o && llvm-ar-22 qcS rest.a one.o two.o && tail -c +9 rest.a >>stale.a
for archive in gnu.a bsd.a unindexed.a a/thin.a stale.a; do
    link_c main.o $archive -o app
    ./app
    lacks spare llvm-nm-22 app
done
fails link_c main.o -Wl,--whole-archive gnu.a -Wl,--no-whole-archive -o app
grep -Fq "gnu.a(spare.o)" errors
link_c main.o -Wl,--start-lib one.o two.o spare.o -Wl,--end-lib -o app
./app
