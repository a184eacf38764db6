# shellcheck shell=bash
# Tables that outgrow a page or a small field: unwind encodings, exports, pointers, addends and dylib ordinals.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
python3 - <<'END'
COUNT = 2500
with open("many.S", "w") as out:
    print(".subsections_via_symbols", file=out)
    for n in range(COUNT):
        # Every seventh has no unwind information, and the others have some hundreds of different frames.
        frame = [".cfi_startproc", f".cfi_def_cfa_offset STEP * {n * 37 % 400 % 250 + 1}", "nop", ".cfi_endproc"]
        if n % 3 == 0:
            frame[1:1] = [".cfi_personality 155, _personality", f".cfi_lsda 16, table{n}"]
        print(f".text\n.globl _f{n}\n_f{n}:", *(frame if n % 7 else ["nop"]), "ret", sep="\n", file=out)
        print(f".section __TEXT,__gcc_except_tab\ntable{n}: .long {n}", file=out)
    print(".text\n.globl _personality\n_personality: ret", file=out)
with open("main.c", "w") as out:
    print("#include <stdio.h>\nextern char", ", ".join(f"v{n}[]" for n in range(18)), ";", file=out)
    print("void", ", ".join(f"f{n}(void)" for n in range(COUNT)), ";", file=out)
    print("void (*all[])(void) = {", ", ".join(f"f{n}" for n in range(COUNT)), "};", file=out)
    print("char *each[] = {", ", ".join(f"v{n}" for n in range(18)), "}, *far = v17 + (1L << 33);", file=out)
    print("""int main(void) {
      int rising = 0, sum = 0;
      for (int i = 1; i < sizeof all / sizeof *all; i++) all[i](), rising += all[i] > all[i - 1];
      for (int i = 0; i < 18; i++) sum += *each[i];
      printf("%d %d %d\\n", rising, sum, far - each[17] == 1L << 33);
    }""", file=out)
END
for each in arm64:13 x86_64:11; do
    target "$each"
    mac_cc -c many.S -DSTEP="$(if [ "$cpu" = arm64 ]; then echo 16; else echo 8; fi)"
    mac_cc -w -c main.c
    mac_link -dynamiclib many.o -o libmany.dylib
    mac_lld -dynamiclib many.o -install_name libmany.dylib -o reference
    agrees libmany.dylib reference
    has 'Second level index\[2\]' dump --unwind-info libmany.dylib
    echo "char $(for n in {0..17}; do printf 'v%s[] = {%s}, ' "$n" "$n"; done) end;" | mac_cc -c -xc - -o values.o
    for n in {0..17}; do mac_ld -dylib values.o -exported_symbol "_v$n" -o "lib$n.dylib"; done
    mac_link main.o lib*.dylib -o app
    prints "2499 153 1" mac_run app
    sound app
done
