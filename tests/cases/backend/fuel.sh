# shellcheck shell=bash
# Bisecting --lto-fuel finds the one function whose code from Ingot's back end makes a test fail.
files <<'END'
--- main.c
#define F __attribute__((noinline))
volatile int seed = 3;
F int first(int n) { return n * seed; }
F int second(int n) { return n / seed; }
F int third(int n) { return n % seed + 1; }
F int fourth(int n) { return n << seed; }
int main(int n, char **v) { return first(n) + second(n) + third(n) + fourth(n) != 13; }
END
cc -O2 -flto=thin -c main.c
link_with() { cc --ld-path="$INGOT" main.o "-Wl,--lto-backend=ingot,--lto-report=report.json,--lto-fuel=$1" -o app 2>warnings; }

# passes FUEL FUNCTION: stands in for a miscompilation, by failing if that function has the back end's code.
passes() {
    link_with "$1" && ./app || exit
    prints llvm python3 -c "import json; print(*(it['backend'] for it in json.load(open('report.json'))['symbols'] if it['name'] == '$2'))"
}

for culprit in second fourth; do
    good=0 bad=64
    passes $good $culprit
    if passes $bad $culprit; then false; fi
    while [ $((bad - good)) -gt 1 ]; do
        middle=$(((good + bad) / 2))
        if passes $middle $culprit; then good=$middle; else bad=$middle; fi
    done
    link_with $bad
    has "out of fuel; the last change was to $culprit by \"codegen\"" cat warnings
done
