# shellcheck shell=bash
# The comdat groups that appear only when bitcode is compiled are merged with those of native objects.
files <<'EOF'
--- part.cpp
__asm__(".pushsection .text.five, \"axG\", @progbits, five, comdat; .weak five; five: mov $5, %eax; ret; .popsection");
extern "C" int five();
int PART(void (*raise)()) { try { raise(); } catch (int thrown) { return thrown + five(); } return 0; }
--- main.cpp
int one(void (*)()), two(void (*)()), three(void (*)());
void raise() { throw 1; }
int main() { return one(raise) + two(raise) + three(raise) - 18; }
EOF
cxx -O2 -c main.cpp
cxx -O2 -fPIC -mretpoline -DPART=one -flto=thin -c part.cpp -o one.o
cxx -O2 -fPIC -mretpoline -DPART=two -c part.cpp -o two.o
cxx -O2 -fPIC -mretpoline -DPART=three -c part.cpp -o three.o
for inputs in "one.o two.o" "two.o one.o"; do
    # shellcheck disable=SC2086
    "$INGOT" -r $inputs -o both.o
    llvm-readelf-22 -g both.o >groups
    for group in DW.ref.__gxx_personality_v0 __llvm_retpoline_r11 five; do
        prints 1 grep -c "COMDAT group.*\[$group\]" groups
    done
    for linker in "$INGOT" ld.lld-22 ld.bfd; do
        cxx --ld-path="$linker" main.o both.o three.o -o app
        ./app
        cxx --ld-path="$linker" main.o three.o both.o -o app
        ./app
    done
    # shellcheck disable=SC2086
    link_cxx main.o $inputs three.o -o app
    ./app
done

# Profiling gives every file strong symbols in groups, which two partial links must not turn into duplicates.
echo 'int half(int x) { return x / 2; }' >half.c
echo 'int half(int); int main(int count, char **words) { return half(count); }' >user.c
cc -O2 -flto -fprofile-generate="$PWD/profiles" -c half.c user.c
"$INGOT" -r half.o -o first.o
"$INGOT" -r user.o -o second.o
link_c -fprofile-generate first.o second.o -o app
./app
has '^ *half:' llvm-profdata-22 show --all-functions profiles/*
