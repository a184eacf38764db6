; Functions that differ in a number, a variable and a callee pass those to one body. Equal differences share a parameter.

@a = global i32 0
@b = global i32 0

define i32 @one(i32 %x) { ret i32 1 }
define i32 @two(i32 %x) { ret i32 2 }

; CHECK-LABEL: define i32 @first(
; CHECK-NEXT: tail call i32 @first.merged(i32 %{{.*}}, ptr @one, i32 10, ptr @a)
define i32 @first(i32 %x) norecurse optsize memory(readwrite, argmem: none) {
  %r = call i32 @one(i32 %x)
  %s = mul i32 %r, 10
  store i32 %s, ptr @a
  %v0 = load i32, ptr @a
  %v1 = mul i32 %v0, %x
  %v2 = xor i32 %v1, %x
  %v3 = add i32 %v2, %x
  %v4 = mul i32 %v3, %x
  %v5 = xor i32 %v4, %x
  %v6 = add i32 %v5, %x
  %v7 = mul i32 %v6, %x
  %v8 = xor i32 %v7, %x
  %v9 = add i32 %v8, %x
  %v10 = mul i32 %v9, %x
  %v11 = xor i32 %v10, %x
  %v12 = add i32 %v11, %x
  %v13 = mul i32 %v12, %x
  %v14 = xor i32 %v13, %x
  %v15 = add i32 %v14, %x
  %v16 = mul i32 %v15, %x
  %v17 = xor i32 %v16, %x
  %v18 = add i32 %v17, %x
  %v19 = mul i32 %v18, %x
  %v20 = xor i32 %v19, %x
  %v21 = add i32 %v20, %x
  %v22 = mul i32 %v21, %x
  %v23 = xor i32 %v22, %x
  %v24 = add i32 %v23, %x
  %v25 = mul i32 %v24, %x
  %v26 = xor i32 %v25, %x
  %v27 = add i32 %v26, %x
  %v28 = mul i32 %v27, %x
  %v29 = xor i32 %v28, %x
  %v30 = add i32 %v29, %x
  %v31 = mul i32 %v30, %x
  %v32 = xor i32 %v31, %x
  ret i32 %v32
}

; CHECK-LABEL: define i32 @second(
; CHECK-NEXT: tail call i32 @first.merged(i32 %{{.*}}, ptr @two, i32 20, ptr @b)
define i32 @second(i32 %x) norecurse optsize memory(readwrite, argmem: none) {
  %r = call i32 @two(i32 %x)
  %s = mul i32 %r, 20
  store i32 %s, ptr @b
  %v0 = load i32, ptr @b
  %v1 = mul i32 %v0, %x
  %v2 = xor i32 %v1, %x
  %v3 = add i32 %v2, %x
  %v4 = mul i32 %v3, %x
  %v5 = xor i32 %v4, %x
  %v6 = add i32 %v5, %x
  %v7 = mul i32 %v6, %x
  %v8 = xor i32 %v7, %x
  %v9 = add i32 %v8, %x
  %v10 = mul i32 %v9, %x
  %v11 = xor i32 %v10, %x
  %v12 = add i32 %v11, %x
  %v13 = mul i32 %v12, %x
  %v14 = xor i32 %v13, %x
  %v15 = add i32 %v14, %x
  %v16 = mul i32 %v15, %x
  %v17 = xor i32 %v16, %x
  %v18 = add i32 %v17, %x
  %v19 = mul i32 %v18, %x
  %v20 = xor i32 %v19, %x
  %v21 = add i32 %v20, %x
  %v22 = mul i32 %v21, %x
  %v23 = xor i32 %v22, %x
  %v24 = add i32 %v23, %x
  %v25 = mul i32 %v24, %x
  %v26 = xor i32 %v25, %x
  %v27 = add i32 %v26, %x
  %v28 = mul i32 %v27, %x
  %v29 = xor i32 %v28, %x
  %v30 = add i32 %v29, %x
  %v31 = mul i32 %v30, %x
  %v32 = xor i32 %v31, %x
  ret i32 %v32
}

define i32 @main() {
  call i32 @first(i32 1)
  call i32 @second(i32 1)
  %a = load i32, ptr @a
  %b = load i32, ptr @b
  %sum = add i32 %a, %b
  %result = sub i32 %sum, 50
  ret i32 %result
}

; CHECK: define internal i32 @first.merged({{.*}} [[ATTRIBUTES:#[0-9]+]]
; CHECK: attributes [[ATTRIBUTES]] = { optsize }
