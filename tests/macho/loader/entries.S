/* The functions whose callers expect registers to survive that a C function would not keep. */
.text
.globl thread_local_address, stub_binder, probe_stack

#ifdef __aarch64__
thread_local_address:
    ldp x16, x17, [x0, #8]
    mrs x0, tpidr_el0
    add x0, x0, #:tprel_hi12:thread_block, lsl #12
    add x0, x0, #:tprel_lo12_nc:thread_block
    add x0, x0, x16
    add x0, x0, x17
probe_stack:
    ret

.macro each_argument operation
    \operation x0, x1, [sp]
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x30, [sp, #64]
    \operation q0, q1, [sp, #80]
    \operation q2, q3, [sp, #112]
    \operation q4, q5, [sp, #144]
    \operation q6, q7, [sp, #176]
.endm
stub_binder:
    sub sp, sp, #208
    each_argument stp
    ldp x1, x0, [sp, #208]
    bl bind_lazily
    mov x16, x0
    each_argument ldp
    add sp, sp, #224
    br x16

.macro variadic name, register
.globl apple_\name
apple_\name:
    mov \register, sp
    b apple_v\name
.endm
variadic printf, x1
variadic fprintf, x2
variadic snprintf, x3

#else
thread_local_address:
    mov %fs:0, %rax
    lea thread_block@tpoff(%rax), %rax
    add 8(%rdi), %rax
    add 16(%rdi), %rax
probe_stack:
    ret

stub_binder:
.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\register
.endr
    sub $128, %rsp
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
.endr
    mov 184(%rsp), %rdi
    mov 192(%rsp), %rsi
    call bind_lazily
    mov %rax, %r11
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n(%rsp), %xmm\n
.endr
    add $128, %rsp
.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
.endr
    add $16, %rsp
    jmp *%r11
#endif

.section .note.GNU-stack, "", %progbits
