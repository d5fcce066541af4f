// The switch between a caller's stack and the resident's. The resident is reached and left by jumps,
// so calls and returns stay paired, as the processor's prediction of returns needs. Throughout, %rbp
// points to a frame record that leads to the caller, and that is how unwinders get there.
#include "layout.h"

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; name:
#define END(name) .cfi_endproc; .size name, . - name
#define FIELD(offset) mpigo_resident + offset(%rip)
#define SAVE(register) push register; .cfi_adjust_cfa_offset 8; .cfi_rel_offset register, 0
#define RESTORE(register) pop register; .cfi_adjust_cfa_offset -8; .cfi_restore register
#define OPEN_FRAME SAVE(%rbp); mov %rsp, %rbp; .cfi_def_cfa_register %rbp
#define CLOSE_FRAME mov %rbp, %rsp; .cfi_def_cfa_register %rsp; RESTORE(%rbp)

// Neither Go nor the other side of a switch keeps the registers that C expects to be kept.
#define SAVING_CALL(target) \
    SAVE(%rbx); SAVE(%r12); SAVE(%r13); SAVE(%r14); SAVE(%r15); \
    call target; \
    RESTORE(%r15); RESTORE(%r14); RESTORE(%r13); RESTORE(%r12); RESTORE(%rbx)

    .text
    .p2align 6
// void mpigo_resident_enter(void *call)
FUNCTION(mpigo_resident_enter)
    .cfi_startproc
    SAVING_CALL(mpigo_resident_switch)
    ret
END(mpigo_resident_enter)

// Goes on where the resident stopped, with the call in %rax and the registers as Go has them.
FUNCTION(mpigo_resident_switch)
    .cfi_startproc
    OPEN_FRAME
    mov %rbp, FIELD(RESIDENT_CALLER_FRAME)
    mov FIELD(RESIDENT_G_OFFSET), %rcx
    mov %fs:(%rcx), %rdx
    mov %rdx, FIELD(RESIDENT_CALLER_G)
    mov FIELD(RESIDENT_G), %r14
    mov %r14, %fs:(%rcx)
    xorps %xmm15, %xmm15
    mov %rdi, %rax
    mov FIELD(RESIDENT_SP), %rsp
    jmp *FIELD(RESIDENT_PC)

// The resident calls this to stop; every entry then arrives at the return address.
FUNCTION(mpigo_resident_park)
    popq FIELD(RESIDENT_PC)
// It jumps here to stop at the same place again.
FUNCTION(mpigo_resident_leave)
    mov %rsp, FIELD(RESIDENT_SP)
    mov FIELD(RESIDENT_G_OFFSET), %rcx
    mov %fs:(%rcx), %rdx
    mov %rdx, FIELD(RESIDENT_G)
    mov FIELD(RESIDENT_CALLER_G), %rdx
    mov %rdx, %fs:(%rcx)
    mov FIELD(RESIDENT_CALLER_FRAME), %rbp
    CLOSE_FRAME
    ret
END(mpigo_resident_switch)

// void mpigo_resident_rest(void) parks the resident from C.
FUNCTION(mpigo_resident_rest)
    .cfi_startproc
    SAVE(%rbp)
    SAVING_CALL(mpigo_resident_park)
    RESTORE(%rbp)
    ret
END(mpigo_resident_rest)

// The first entry arrives here, on an empty stack.
FUNCTION(mpigo_resident_begin)
    .cfi_startproc
    .cfi_undefined %rip
    xor %ebp, %ebp
    call mpigoReside@PLT
    ud2
END(mpigo_resident_begin)

// void mpigo_call_beneath(void (*function)(void *), void *argument, uintptr_t frame)
// Calls a function on the stack beneath a frame record, or with 0 on this one.
FUNCTION(mpigo_call_beneath)
    .cfi_startproc
    .cfi_personality 0x1b, mpigo_refuse_exception
    OPEN_FRAME
    mov %rbp, %rcx
    test %rdx, %rdx
    cmovnz %rdx, %rbp
    mov %rbp, %rsp
    and $-16, %rsp
    push %rcx
    push %rcx
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    pop %rbp
    CLOSE_FRAME
    ret
END(mpigo_call_beneath)

    .section .note.GNU-stack, "", @progbits
