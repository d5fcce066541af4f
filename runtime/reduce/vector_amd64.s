#include "textflag.h"

// Each kernel is func(dst, a, b unsafe.Pointer, bytes int), for a positive multiple of 32 bytes.
// a is the instruction's first source, which decides what a minimum or maximum makes of NaN.

#define STEP(op, at, reg) \
	VMOVDQU at(SI)(AX*1), reg; \
	op      at(DX)(AX*1), reg, reg; \
	VMOVDQU reg, at(DI)(AX*1)

#define WIDE_STEP(op, at, reg) \
	VMOVDQU64 at(SI), reg; \
	op        at(DX), reg, reg; \
	VMOVDQU64 reg, at(DI)

#define KERNEL(op) KERNEL_OF(op, op)

#define KERNEL_OF(op, wideOp) \
	MOVQ dst+0(FP), DI; \
	MOVQ a+8(FP), SI; \
	MOVQ b+16(FP), DX; \
	MOVQ bytes+24(FP), CX; \
	CMPB ·haveWideVectors(SB), $0; \
	JEQ  narrow; \
	CMPQ CX, $256; \
	JLT  narrow; \
wide: \
	WIDE_STEP(wideOp, 0, Z0); \
	WIDE_STEP(wideOp, 64, Z1); \
	WIDE_STEP(wideOp, 128, Z2); \
	WIDE_STEP(wideOp, 192, Z3); \
	ADDQ $256, SI; \
	ADDQ $256, DX; \
	ADDQ $256, DI; \
	SUBQ $256, CX; \
	CMPQ CX, $256; \
	JGE  wide; \
narrow: \
	XORL AX, AX; \
	LEAQ -128(CX), BX; \
four: \
	CMPQ AX, BX; \
	JGT  one; \
	STEP(op, 0, Y0); \
	STEP(op, 32, Y1); \
	STEP(op, 64, Y2); \
	STEP(op, 96, Y3); \
	ADDQ $128, AX; \
	JMP  four; \
one: \
	CMPQ AX, CX; \
	JGE  done; \
	STEP(op, 0, Y0); \
	ADDQ $32, AX; \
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
