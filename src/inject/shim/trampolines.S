// Each entry point jumps through a slot. A slot starts out pointing at first_call, which has
// bind.cpp fill it in and then carries on with the caller's arguments untouched.

#ifndef __x86_64__
#error "the trampolines are written for x86-64 only"
#endif

.macro ENTRY name
    .section .margay_slots, "aw"  // The redirector knows a shim by this section.
    .balign 8
.Lslot_\name:
    .quad first_call
    .asciz "\name"

    .text
    .globl \name
    .type \name, @function
    .balign 16
\name:
    lea .Lslot_\name(%rip), %r11
    jmp *(%r11)
    .size \name, . - \name
.endm

    .text
    .cfi_startproc
#include "entry_points.inc"
    .cfi_endproc

    .type first_call, @function
first_call:
    .cfi_startproc
    .irp register, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    sub $136, %rsp
    .cfi_adjust_cfa_offset 136
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
    .endr

    mov %r11, %rdi
    call margay_bind

    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n(%rsp), %xmm\n
    .endr
    add $136, %rsp
    .cfi_adjust_cfa_offset -136
    .irp register, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%rax
    .cfi_endproc
    .size first_call, . - first_call

    .section .note.GNU-stack, "", @progbits
