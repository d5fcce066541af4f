#include "textflag.h"

#define EACH_LINE(fetch) \
	MOVQ from+0(FP), AX; \
	MOVQ lines+8(FP), CX; \
next: \
	fetch; \
	ADDQ $64, AX; \
	DECQ CX; \
	JGT  next; \
	RET

// PREFETCHW (AX), which the assembler lacks.
#define PREFETCHW_AX BYTE $0x0f; BYTE $0x0d; BYTE $0x08

TEXT ·Prefetch(SB), NOSPLIT, $0-16
	EACH_LINE(PREFETCHT0 (AX))

TEXT ·PrefetchForWriting(SB), NOSPLIT, $0-16
	EACH_LINE(PREFETCHW_AX)

TEXT ·Pause(SB), NOSPLIT, $0-0
	PAUSE
	RET
