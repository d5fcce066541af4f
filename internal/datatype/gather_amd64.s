#include "textflag.h"

// Both functions fill at least one line of 64 bytes at DI from pieces at SI. AX is the stride, BX three times it.

#define FOUR_OF_8(at) \
	VMOVQ       (SI), X0;             \
	VMOVHPS     (SI)(AX*1), X0, X0;   \
	VMOVQ       (SI)(AX*2), X1;       \
	VMOVHPS     (SI)(BX*1), X1, X1;   \
	VINSERTF128 $1, X1, Y0, Y0;       \
	VMOVUPS     Y0, at(DI);           \
	LEAQ        (SI)(AX*4), SI

#define FOUR_OF_4(x) \
	VMOVD   (SI), x;              \
	VPINSRD $1, (SI)(AX*1), x, x; \
	VPINSRD $2, (SI)(AX*2), x, x; \
	VPINSRD $3, (SI)(BX*1), x, x; \
	LEAQ    (SI)(AX*4), SI

#define EIGHT_OF_4(at) \
	FOUR_OF_4(X0);              \
	FOUR_OF_4(X1);              \
	VINSERTI128 $1, X1, Y0, Y0; \
	VMOVDQU     Y0, at(DI)

// func gather8AVX2(dst, src unsafe.Pointer, stride, lines int)
TEXT ·gather8AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), AX
	MOVQ lines+24(FP), CX
	LEAQ (AX)(AX*2), BX

line:
	FOUR_OF_8(0)
	FOUR_OF_8(32)
	ADDQ $64, DI
	DECQ CX
	JNZ  line
	VZEROUPPER
	RET

// func gather4AVX2(dst, src unsafe.Pointer, stride, lines int)
TEXT ·gather4AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), AX
	MOVQ lines+24(FP), CX
	LEAQ (AX)(AX*2), BX

line:
	EIGHT_OF_4(0)
	EIGHT_OF_4(32)
	ADDQ $64, DI
	DECQ CX
	JNZ  line
	VZEROUPPER
	RET
