// Tells C's unwinders how to pass through Go's frames, so that profilers, debuggers and crash reports
// reach the program from inside a call. One rule in .eh_frame covers all of Go's code: follow the
// frame pointer. ../unwind.ld places the code.
//
// A few of Go's assembly functions use that register for other things, and an unwinder that runs in a
// signal handler must not fault. So the rule ends the stack at a pointer that cannot be an address.
// It has no branch, which Valgrind could not read.
#if defined(__x86_64__) || defined(__aarch64__)

#define REACH (4 << 20)

#ifdef __x86_64__
#define FP 6
#define SP 7
#define RETURN_ADDRESS 16
#else
#define FP 29
#define SP 31
#define RETURN_ADDRESS 30
#endif

// DWARF's operations, on a stack of words.
#define REGISTER(number, offset) 0x70 + number, offset
#define NUMBER(n) 0x08, n
#define LOAD 0x06
#define MINUS 0x1c
#define TIMES 0x1e
#define PLUS 0x22
#define SHIFT_RIGHT 0x25
#define EQUALS 0x29

// Turns a word into 1 if it lies between 2^32 and 2^48, and otherwise into 0.
#define IS_ADDRESS NUMBER(32), SHIFT_RIGHT, NUMBER(1), MINUS, NUMBER(16), SHIFT_RIGHT, NUMBER(0), EQUALS
#define FP_IS_GOOD REGISTER(FP, 0), IS_ADDRESS
// An offset from the frame pointer if that is good, and otherwise from the stack pointer, which is safe to read.
#define NEAR_FP(offset) FP_IS_GOOD, REGISTER(FP, 0), REGISTER(SP, 0), MINUS, TIMES, REGISTER(SP, offset), PLUS
// Go's way in from cgo has the frame pointer point at a word just below the record, which points at that.
#define RECORD(offset) NEAR_FP(offset), NEAR_FP(0), LOAD, REGISTER(FP, 8), EQUALS, NUMBER(8), TIMES, PLUS

    .globl mpigo_go_text_reach
    .hidden mpigo_go_text_reach
    .set mpigo_go_text_reach, REACH

    .section .go_text_start, "ax", %progbits
.Lgo_text:
    nop

    .section .eh_frame, "a", %progbits
    .balign 8
.Lcommon:
    .long 2f - 1f
1:  .long 0
    .byte 1 // version
    .string "zR"
    .uleb128 1  // the unit of code offsets
    .sleb128 -8 // and of data offsets
    .byte RETURN_ADDRESS
    .byte 1, 0x1b // addresses are relative, in four bytes
    .balign 8, 0
2:
    .long 2f - 1f
1:  .long . - .Lcommon
    .long .Lgo_text - .
    .long REACH
    .byte 0

    .byte 0x0f // the caller's stack pointer is just above the record
    .uleb128 4f - 3f
3:  .byte RECORD(16)
4:
    .byte 0x80 + FP, 2 // its frame pointer is the record's first word

    .byte 0x16, RETURN_ADDRESS // and the return address is the second, or 0 to end the stack
    .uleb128 4f - 3f
3:  .byte NUMBER(8), MINUS, LOAD, FP_IS_GOOD, TIMES, RECORD(8), LOAD, IS_ADDRESS, TIMES
4:
    .balign 8, 0
2:
#endif

    .section .note.GNU-stack, "", %progbits
