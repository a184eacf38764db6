; Byte types, in constants and in every instruction that takes them.
%record = type { b8, b64, [3 x b16] }

@zero = global b32 0
@negative = global b8 -1
@bit = global b1 1
@odd = global b17 65537
@wide = global b128 -18446744073709551617
@wider = global b256 340282366920938463463374607431768211457
@wide_zero = global b256 0
@text = constant [3 x b8] c"ab\00"
@numbers = constant [2 x b32] [b32 1, b32 -2]
@vector = constant <2 x b16> <b16 1, b16 2>
@small_vector = constant <2 x b8> <b8 1, b8 2>
@splat = constant <4 x b32> splat (b32 7)
@odd_splat = constant <4 x b7> splat (b7 3)
@none = constant <4 x b32> zeroinitializer
@holes = constant [2 x b8] [b8 poison, b8 undef]
@members = constant %record { b8 1, b64 2, [3 x b16] [b16 3, b16 4, b16 5] }
@address = constant b64 bitcast (ptr @zero to b64)

declare zeroext b8 @take(b8 signext, b64 noundef)

define ptr @operations(ptr %p, i1 %which, <2 x b32> %lanes, <vscale x 2 x b8> %scalable) {
entry:
  %slot = alloca b64, align 8
  %raw = load b64, ptr %p, align 8
  store b64 %raw, ptr %slot, align 8
  %shared = load atomic b32, ptr %p acquire, align 4
  store atomic b32 %shared, ptr %p release, align 4
  %number = bitcast b64 %raw to i64
  %real = bitcast b64 %raw to double
  %again = bitcast i64 %number to b64
  %joined = bitcast <2 x b32> %lanes to b64
  %as_pointer = bitcast <2 x b32> %lanes to ptr
  %from_pointer = bitcast ptr %p to <8 x b8>
  %lane = extractelement <2 x b32> %lanes, i32 1
  %inserted = insertelement <2 x b32> %lanes, b32 5, i32 0
  %frozen = freeze b64 %raw
  %chosen = select i1 %which, b64 %frozen, b64 -3
  %result = call zeroext b8 @take(b8 signext 1, b64 noundef %chosen)
  br i1 %which, label %other, label %end
other:
  br label %end
end:
  %merged = phi b64 [ %chosen, %entry ], [ 9, %other ]
  %pointer = bitcast b64 %merged to ptr
  ret ptr %pointer
}
