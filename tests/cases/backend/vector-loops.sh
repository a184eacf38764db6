# shellcheck shell=bash
# Loops that Ingot's back end vectorizes give what they give without LTO, for every count and overlap.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
cp "$TESTS/cases/backend/sources/loops.c" .

check() {
    local vector
    cc -O0 -ffp-contract=off loops.c -o native
    run ./native >expected
    ours cc -O2 -ffp-contract=off -fno-builtin loops.c -o app
    run ./app >actual
    diff expected actual
    if [ "$target" = x86_64 ]; then vector='\b(p[a-z]+|[a-z]+p[sd])\s.*xmm'; else vector='v[0-9]+\.(16b|8h|4s|2d)'; fi
    for name in axpy add_bytes shift_shorts negate scale_by_first strided pointers sum_ints sum_floats; do
        has "$vector" llvm-objdump-22 --disassemble-symbols=$name app
    done
    for name in sum_in_order recurrence asked_not_to; do
        lacks 'addp[sd]|padd|add\s+v' llvm-objdump-22 --disassemble-symbols=$name app
    done
}
on_both_targets check

# A sum keeps its order though an equal one need not, whichever comes first.
files <<'END'
--- sum.ll
target triple = "x86_64-unknown-linux-gnu"
define float @sum(ptr %values, i64 %count, ptr %other) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %first, %loop ]
  %address = getelementptr float, ptr %values, i64 %i
  %value = load float, ptr %address
  %first = fadd FIRST float %sum, %value
  %second = fadd SECOND float %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store float %second, ptr %other
  ret float %first
}
END
code_with() {
    sed "s/FIRST/$1/; s/SECOND/$2/" sum.ll | "$INGOT" llc -backend=ingot -filetype=obj -o sum.o
    llvm-objdump-22 -d sum.o
}
has addps code_with reassoc reassoc
lacks addps code_with reassoc ''
lacks addps code_with '' reassoc
