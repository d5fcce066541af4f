// The switch between a caller's stack and the resident's; switch_amd64.S explains each function.
#include "layout.h"

#define FUNCTION(name) .globl name; .hidden name; .type name, %function; name:
#define END(name) .cfi_endproc; .size name, . - name
#define LOCATE(register) adrp register, mpigo_resident; add register, register, :lo12:mpigo_resident
#define SAVE(a, b) stp a, b, [sp, -16]!; .cfi_adjust_cfa_offset 16; .cfi_rel_offset a, 0; .cfi_rel_offset b, 8
#define RESTORE(a, b) ldp a, b, [sp], 16; .cfi_adjust_cfa_offset -16; .cfi_restore a; .cfi_restore b
#define OPEN_FRAME SAVE(x29, x30); mov x29, sp; .cfi_def_cfa_register x29
#define CLOSE_FRAME mov sp, x29; .cfi_def_cfa_register sp; RESTORE(x29, x30)

#define SAVING_CALL(target) \
    SAVE(x29, x30); mov x29, sp; \
    SAVE(x19, x20); SAVE(x21, x22); SAVE(x23, x24); SAVE(x25, x26); SAVE(x27, x28); \
    SAVE(d8, d9); SAVE(d10, d11); SAVE(d12, d13); SAVE(d14, d15); \
    bl target; \
    RESTORE(d14, d15); RESTORE(d12, d13); RESTORE(d10, d11); RESTORE(d8, d9); \
    RESTORE(x27, x28); RESTORE(x25, x26); RESTORE(x23, x24); RESTORE(x21, x22); RESTORE(x19, x20); \
    RESTORE(x29, x30)

    .text
    .p2align 6
FUNCTION(mpigo_resident_enter)
    .cfi_startproc
    SAVING_CALL(mpigo_resident_switch)
    ret
END(mpigo_resident_enter)

// The call stays in x0, and Go has its goroutine in x28.
FUNCTION(mpigo_resident_switch)
    .cfi_startproc
    OPEN_FRAME
    LOCATE(x1)
    str x29, [x1, RESIDENT_CALLER_FRAME]
    mrs x2, tpidr_el0
    ldr x3, [x1, RESIDENT_G_OFFSET]
    ldr x4, [x2, x3]
    str x4, [x1, RESIDENT_CALLER_G]
    ldr x28, [x1, RESIDENT_G]
    str x28, [x2, x3]
    ldr x4, [x1, RESIDENT_SP]
    mov sp, x4
    ldr x4, [x1, RESIDENT_PC]
    br x4

FUNCTION(mpigo_resident_park)
    LOCATE(x1)
    str x30, [x1, RESIDENT_PC]
FUNCTION(mpigo_resident_leave)
    LOCATE(x1)
    mov x4, sp
    str x4, [x1, RESIDENT_SP]
    mrs x2, tpidr_el0
    ldr x3, [x1, RESIDENT_G_OFFSET]
    ldr x4, [x2, x3]
    str x4, [x1, RESIDENT_G]
    ldr x4, [x1, RESIDENT_CALLER_G]
    str x4, [x2, x3]
    ldr x29, [x1, RESIDENT_CALLER_FRAME]
    CLOSE_FRAME
    ret
END(mpigo_resident_switch)

FUNCTION(mpigo_resident_rest)
    .cfi_startproc
    SAVING_CALL(mpigo_resident_park)
    ret
END(mpigo_resident_rest)

FUNCTION(mpigo_resident_begin)
    .cfi_startproc
    .cfi_undefined x30
    mov x29, 0
    bl mpigoReside
    brk 0
END(mpigo_resident_begin)

FUNCTION(mpigo_call_beneath)
    .cfi_startproc
    .cfi_personality 0x1b, mpigo_refuse_exception
    OPEN_FRAME
    mov x3, x29
    cmp x2, 0
    csel x29, x2, x29, ne
    mov sp, x29
    str x3, [sp, -16]!
    mov x3, x0
    mov x0, x1
    blr x3
    ldr x29, [sp]
    CLOSE_FRAME
    ret
END(mpigo_call_beneath)

    .section .note.GNU-stack, "", %progbits
