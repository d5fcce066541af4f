#include "textflag.h"

DATA ascending<>+0(SB)/8, $0x0706050403020100
DATA ascending<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL ascending<>(SB), RODATA|NOPTR, $16

// func swapAVX2(dst, src *byte, n, flip int)
TEXT ·swapAVX2(SB), NOSPLIT, $0-32
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           n+16(FP), CX
	MOVQ           flip+24(FP), AX
	VMOVQ          AX, X0
	VPBROADCASTB   X0, Y0
	VBROADCASTI128 ascending<>(SB), Y1
	VPXOR          Y0, Y1, Y0
	XORQ           AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y1
	VMOVDQU 32(SI)(AX*1), Y2
	VPSHUFB Y0, Y1, Y1
	VPSHUFB Y0, Y2, Y2
	VMOVDQU Y1, (DI)(AX*1)
	VMOVDQU Y2, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET
