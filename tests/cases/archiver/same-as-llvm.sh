# shellcheck shell=bash
# Every operation leaves the same bytes, and prints the same text, as llvm-ar.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
varied_objects
mkdir ours theirs other
printf odd >odd.txt
cp odd.txt 'naïve name.txt'
cp odd.txt $'latin\xe9.txt'
cp classes.o other/elf.o
cc -c -xc /dev/null -o empty.o
touch -d '2001-02-03 04:05' elf.o
long='a-name-longer-than-fifteen.o'

both() {
    (cd ours && ingot ar "$@" >../ours.txt)
    (cd theirs && TZ=UTC llvm-ar-22 "$@" >../theirs.txt)
    diff -r ours theirs
    if [[ $1 == [tp]* ]]; then cmp ours.txt theirs.txt; fi
}
for format in gnu darwin bsd; do
    a=$format.a
    both --format=$format rc $a ../bitcode.o ../odd.txt ../$long ../elf.o ../other/elf.o '../naïve name.txt' $'../latin\xe9.txt'
    both --format=$format -r -c -s $a ../macho.o ../bitcode.o
    both --format=$format q $a ../odd.txt
    both tvO $a
    both --format=$format m $a bitcode.o
    both --format=$format mb bitcode.o $a macho.o $long
    both --format=$format ra macho.o $a ../classes.o ../bitcode.o
    both --format=$format dN 2 $a elf.o
    both --format=$format d $a odd.txt absent.o
    both p $a odd.txt elf.o
    both x $a
done
both rc by-macho.a ../macho.o ../darwin-bitcode.o
both rc by-bitcode.a ../darwin-bitcode.o
both q by-bitcode.a ../macho.o ../macho.o
both rc none.a
both rc no-objects.a ../odd.txt
both rc no-symbols.a ../empty.o
both rcS late.a ../bitcode.o
both s late.a
both qcL merged.a gnu.a late.a
ingot ar rcU dated.a elf.o odd.txt
has 'Feb +3 04:05 2001 elf.o' ar tv dated.a
prints "$(TZ=UTC llvm-ar-22 tv dated.a)" ingot ar tv dated.a

# A 64-bit index, which llvm-ar writes only when told that 32 bits have run out.
for format in gnu darwin; do
    ingot ar --format=${format}64 rc ${format}64.a bitcode.o $long
    SYM64_THRESHOLD=1 llvm-ar-22 --format=$format rc expected64.a bitcode.o $long
    ingot ranlib ${format}64.a
    cmp ${format}64.a expected64.a
    rm expected64.a
done
