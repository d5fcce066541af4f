#include "textflag.h"

// Each kernel is func(dst, a, b unsafe.Pointer, bytes int), for a positive multiple of 32 bytes.
// a is the instruction's first source, which decides what a minimum or maximum makes of NaN.

// Addresses have no index register: on Intel's cores before Ice Lake, a store with one takes a load's port.
#define STEP(move, op, at, reg) \
	move at(SI), reg; \
	op   at(DX), reg, reg; \
	move reg, at(DI)

#define FOUR_STEPS(move, op, at, width, reg) \
	STEP(move, op, (at), reg); \
	STEP(move, op, (at+width), reg); \
	STEP(move, op, (at+2*width), reg); \
	STEP(move, op, (at+3*width), reg)

#define ADVANCE(bytes) \
	ADDQ $bytes, SI; \
	ADDQ $bytes, DX; \
	ADDQ $bytes, DI; \
	SUBQ $bytes, CX

#define KERNEL(op) KERNEL_OF(op, op)

#define KERNEL_OF(op, wideOp) \
	MOVQ dst+0(FP), DI; \
	MOVQ a+8(FP), SI; \
	MOVQ b+16(FP), DX; \
	MOVQ bytes+24(FP), CX; \
	CMPQ CX, $256; \
	JLT  one; \
	CMPB ·haveWideVectors(SB), $0; \
	JEQ  eight; \
wide: \
	FOUR_STEPS(VMOVDQU64, wideOp, 0, 64, Z0); \
	ADVANCE(256); \
	CMPQ CX, $256; \
	JGE  wide; \
	JMP  one; \
eight: \
	FOUR_STEPS(VMOVDQU, op, 0, 32, Y0); \
	FOUR_STEPS(VMOVDQU, op, 128, 32, Y0); \
	ADVANCE(256); \
	CMPQ CX, $256; \
	JGE  eight; \
one: \
	TESTQ CX, CX; \
	JLE  done; \
	STEP(VMOVDQU, op, 0, Y0); \
	ADVANCE(32); \
	JMP  one; \
done: \
	VZEROUPPER; \
	RET

TEXT ·addI8(SB), NOSPLIT, $0-32
	KERNEL(VPADDB)

TEXT ·addI16(SB), NOSPLIT, $0-32
	KERNEL(VPADDW)

TEXT ·addI32(SB), NOSPLIT, $0-32
	KERNEL(VPADDD)

TEXT ·addI64(SB), NOSPLIT, $0-32
	KERNEL(VPADDQ)

TEXT ·addF32(SB), NOSPLIT, $0-32
	KERNEL(VADDPS)

TEXT ·addF64(SB), NOSPLIT, $0-32
	KERNEL(VADDPD)

TEXT ·mulI16(SB), NOSPLIT, $0-32
	KERNEL(VPMULLW)

TEXT ·mulI32(SB), NOSPLIT, $0-32
	KERNEL(VPMULLD)

TEXT ·mulF32(SB), NOSPLIT, $0-32
	KERNEL(VMULPS)

TEXT ·mulF64(SB), NOSPLIT, $0-32
	KERNEL(VMULPD)

TEXT ·andBits(SB), NOSPLIT, $0-32
	KERNEL_OF(VPAND, VPANDQ)

TEXT ·orBits(SB), NOSPLIT, $0-32
	KERNEL_OF(VPOR, VPORQ)

TEXT ·xorBits(SB), NOSPLIT, $0-32
	KERNEL_OF(VPXOR, VPXORQ)

TEXT ·minI8(SB), NOSPLIT, $0-32
	KERNEL(VPMINSB)

TEXT ·minI16(SB), NOSPLIT, $0-32
	KERNEL(VPMINSW)

TEXT ·minI32(SB), NOSPLIT, $0-32
	KERNEL(VPMINSD)

TEXT ·minU8(SB), NOSPLIT, $0-32
	KERNEL(VPMINUB)

TEXT ·minU16(SB), NOSPLIT, $0-32
	KERNEL(VPMINUW)

TEXT ·minU32(SB), NOSPLIT, $0-32
	KERNEL(VPMINUD)

TEXT ·minF32(SB), NOSPLIT, $0-32
	KERNEL(VMINPS)

TEXT ·minF64(SB), NOSPLIT, $0-32
	KERNEL(VMINPD)

TEXT ·maxI8(SB), NOSPLIT, $0-32
	KERNEL(VPMAXSB)

TEXT ·maxI16(SB), NOSPLIT, $0-32
	KERNEL(VPMAXSW)

TEXT ·maxI32(SB), NOSPLIT, $0-32
	KERNEL(VPMAXSD)

TEXT ·maxU8(SB), NOSPLIT, $0-32
	KERNEL(VPMAXUB)

TEXT ·maxU16(SB), NOSPLIT, $0-32
	KERNEL(VPMAXUW)

TEXT ·maxU32(SB), NOSPLIT, $0-32
	KERNEL(VPMAXUD)

TEXT ·maxF32(SB), NOSPLIT, $0-32
	KERNEL(VMAXPS)

TEXT ·maxF64(SB), NOSPLIT, $0-32
	KERNEL(VMAXPD)
