# shellcheck shell=bash
# A failed update leaves the old archive whole, and extraction stays in the current folder.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
cc -flto -c main.c twice.c
cc -c offset.c
ingot ar rc lib.a twice.o
cp lib.a before.a
head -c 900 main.o >cut-bitcode.o
head -c 200 offset.o >cut-elf.o
for bad in absent.o cut-bitcode.o cut-elf.o .; do
    fails ingot ar r lib.a main.o $bad
    has "$bad" cat errors
done
fails ingot ar ra absent.o lib.a main.o
fails ingot ar rz lib.a main.o
fails ingot ar rd lib.a main.o
head -c 100000 /dev/zero >large
(trap '' XFSZ && ulimit -f 50 && fails ingot ar r lib.a large)
has 'cannot write lib.a' cat errors
cmp lib.a before.a
lacks '^\.ingot' ls -A

fails ingot ar r main.c twice.o
has 'main.c is not an archive' cat errors
head -c 1000 lib.a >cut.a
fails ingot ar r cut.a main.o
has 'cut.a is damaged' cat errors

# An update goes through a link and keeps permissions; `u` keeps newer members.
ln -s lib.a link.a
chmod 640 lib.a
prints 'a - offset.o' ingot ar rvU link.a offset.o
[ -L link.a ]
prints 640 stat -c %a lib.a
touch -d '2001-01-01 UTC' offset.o
prints '' ingot ar ruvU lib.a offset.o
prints 'r - offset.o' ingot ar rvU lib.a offset.o

mkdir -p work/inside
echo kept >work/victim
member() { printf '#1/%-13d%-12d%-6d%-6d%-8d%-10d`\n%s%s' ${#1} 0 0 0 4755 $((${#1} + ${#2})) "$1" "$2"; }
{
    printf '!<arch>\n'
    member ../escape odd
    member .. ok
    member linked ok
} >paths.a
ingot ar qP paths.a "$PWD/large"
rm large
cd work/inside || exit
ln -s ../victim linked
fails ingot ar x ../../paths.a
has 'no file name' cat errors
prints $'errors\nescape\nlarge\nlinked' ls
prints $'inside\nvictim' ls ..
prints kept cat ../victim
[ ! -e ../../large ]
[ ! -u escape ]
ingot ar xo ../../lib.a offset.o
prints 978307200 stat -c %Y offset.o
