#include "textflag.h"

TEXT ·stringMove(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	REP; MOVSB
	RET

TEXT ·signature(SB), NOSPLIT, $0-4
	MOVL $1, AX
	CPUID
	MOVL AX, ret+0(FP)
	RET

TEXT ·dirtyingMove(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX

	// The last 64 bytes may overlap the ones before, so they are read first.
	SUBQ    $64, CX
	VMOVDQU (SI)(CX*1), Y2
	VMOVDQU 32(SI)(CX*1), Y3
	XORL    AX, AX

next:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	MOVB    $0, (SI)(AX*1)
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JLT     next

	MOVB    $0, (SI)(CX*1)
	MOVB    $0, 63(SI)(CX*1)
	VMOVDQU Y2, (DI)(CX*1)
	VMOVDQU Y3, 32(DI)(CX*1)
	VZEROUPPER
	RET

// PREFETCHW (DI)(DX*1), which the assembler lacks.
#define CLAIM_DI_DX BYTE $0x0f; BYTE $0x0d; BYTE $0x0c; BYTE $0x17
#define CLAIM_AHEAD 2048

TEXT ·prefetchingMove(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	SUBQ $64, CX
	XORL AX, AX        // copied
	XORL DX, DX        // claimed; never past the end, where the lines are the reader's

claim:
	CLAIM_DI_DX
	ADDQ $64, DX
	CMPQ DX, CX
	JGT  next
	CMPQ DX, $CLAIM_AHEAD
	JLT  claim

next:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    DX, CX
	JLE     claim
	CMPQ    AX, CX
	JLT     next

	VMOVDQU (SI)(CX*1), Y0
	VMOVDQU 32(SI)(CX*1), Y1
	VMOVDQU Y0, (DI)(CX*1)
	VMOVDQU Y1, 32(DI)(CX*1)
	VZEROUPPER
	RET
