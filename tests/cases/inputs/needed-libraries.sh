# shellcheck shell=bash
# The libraries that shared libraries need are opened when an option asks for it.
files <<'EOF'
--- low.c
int hook(void);
int low(void) { return hook(); }
--- high.c
int low(void);
int high(void) { return low() + 1; }
--- direct.c
int low(void), high(void);
int hook(void) { return 3; }
int main(void) { return low() + high() - 7; }
--- indirect.c
int high(void);
int hook(void) { return 3; }
int main(void) { return high() - 4; }
--- hookless.c
int high(void);
int main(void) { return high(); }
EOF
mkdir deep
cc -fPIC -shared low.c -o deep/liblow.so
cc -fPIC -shared high.c -Ldeep -llow -o libhigh.so
cc -O1 -flto -c direct.c indirect.c hookless.c
export LD_LIBRARY_PATH=.:deep

fails link_c direct.o -L. -lhigh -Wl,-rpath-link,deep
grep -q 'undefined symbol: low' errors
link_c direct.o -Wl,--copy-dt-needed-entries,-rpath-link,deep -L. -lhigh -o app
has 'NEEDED.*liblow' readelf -d app
./app

# Only liblow.so uses `hook`, which must survive LTO and be exported.
link_c indirect.o -L. -lhigh -Wl,-rpath-link,deep -o app
lacks 'NEEDED.*liblow' readelf -d app
./app

link_c hookless.o -L. -lhigh -o app
for option in -rpath-link,deep --no-allow-shlib-undefined,-rpath,deep; do
    fails link_c hookless.o -L. -lhigh -Wl,$option
    grep -q 'undefined symbol: hook' errors
    grep -q 'referenced by deep/liblow.so' errors
    fails cc -fuse-ld=bfd hookless.c -L. -lhigh -Wl,$option
done
