# shellcheck shell=bash
# The archive of --reproduce links to the same bytes elsewhere, from its own files alone.
mkdir -p 'first place/lib' second
cd 'first place' || exit
# shellcheck source=tests/cases/explain/program.bash
source "$TESTS/cases/explain/program.bash"
llvm-ar-22 rcT lib/libthin.a leaf.o native.o
echo '{ global: main; local: *; };' >exports.map
echo 'INPUT(relay.o)' >lib/script
echo main.o >objects
link_c @objects lib/script -L"$PWD/lib" -lthin -Wl,-rpath,"$PWD/lib",--version-script,exports.map,--reproduce=../case.tar -o ../app
fails link_c main.o -Wl,--reproduce=../broken.tar
cd ..
rm -r 'first place'
tar -C second -xf case.tar
tar -C second -xf broken.tar
cd second/case || exit
"$INGOT" @response.txt --trace --no-lto-cache >loaded
cmp app ../../app
has 'libc.so.6' cat loaded
lacks '^/' cat loaded
cd ../broken || exit
fails "$INGOT" @response.txt
has 'undefined symbol: relay' cat errors
