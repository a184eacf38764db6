# shellcheck shell=bash
# Functions with virtual calls are not read again after an edit that leaves their classes alone.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"

echo 'struct Shape { virtual int sides() const = 0; }; const Shape &any();' >shape.h
echo 'struct Square : Shape { int sides() const { return 4; } }; const Shape &any() { static Square it; return it; }' >square.cc
{
    for i in $(seq 40); do
        echo "__attribute__((noinline)) int user_$i(const Shape &shape) { return shape.sides() * $i; }"
    done
    echo "int users() { return 0 $(printf '+ user_%d(any()) ' $(seq 40)); }"
} >users.cc
echo 'int users(); int main() { return users() - 3280 + (STATUS); }' >main.cc

flags=(-O1 -flto=thin -fvisibility=hidden -fwhole-program-vtables -include shape.h -c)
cxx "${flags[@]}" square.cc users.cc
cxx "${flags[@]}" -DSTATUS=0 main.cc
cxx --ld-path="$INGOT" main.o square.o users.o -Wl,--time -o app 2>report
./app
prints 40 count 'virtual calls made direct'

# The same code, in other bytes.
cxx "${flags[@]}" -DSTATUS=0 -fstandalone-debug -o main.o -x c++ - <main.cc
cxx --ld-path="$INGOT" main.o square.o users.o -Wl,--no-lto-cache -o cold
cxx --ld-path="$INGOT" main.o square.o users.o -Wl,--time -o app 2>report
cmp cold app
prints 40 count 'virtual calls made direct'
[ "$(count 'unchanged bodies read, as the edit reached them')" -lt 20 ]
