# shellcheck shell=bash
# A label whose address is taken has one, even if no jump can reach it. It was null, and a PIE did not link.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- here.c
void *volatile kept;
int main(void) {
here:
    kept = &&here;
    return !kept;
}
--- folded.c
void *volatile kept;
int main(int count, char **arguments) {
    static void *table[] = {&&one, &&other};
    kept = &&one;
    if (__builtin_constant_p(count)) goto *table[count];
    if (count > 1) goto other;
one:
    return !kept;
other:
    return 2;
}
END
check() {
    for build in '-O0 here.c' '-O2 folded.c' '-O2 -fno-pic -no-pie folded.c'; do
        # shellcheck disable=SC2086
        ours cc $build -Wl,--lto-passes=globaldce -o app
        run ./app
    done
}
on_both_targets check
