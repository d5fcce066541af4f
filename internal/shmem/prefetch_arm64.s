#include "textflag.h"

#define EACH_LINE(hint) \
	MOVD from+0(FP), R0; \
	MOVD lines+8(FP), R1; \
next: \
	PRFM (R0), hint; \
	ADD  $64, R0; \
	SUBS $1, R1; \
	BGT  next; \
	RET

TEXT ·Prefetch(SB), NOSPLIT, $0-16
	EACH_LINE(PLDL1KEEP)

TEXT ·PrefetchForWriting(SB), NOSPLIT, $0-16
	EACH_LINE(PSTL1KEEP)

// YIELD does nothing on most processors.
TEXT ·Pause(SB), NOSPLIT, $0-0
	ISB $15
	RET
