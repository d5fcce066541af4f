#include "textflag.h"
#include "funcdata.h"

// This only tells the assembler that the runtime's word is thread-local; the linker keeps the runtime's own.
GLOBL runtime·tls_g(SB), TLSBSS|DUPOK, $8

TEXT ·GoroutineOffset(SB), NOSPLIT, $0-8
	MOVD runtime·tls_g(SB), R0
	MOVD R0, ret+0(FP)
	RET

// The frame is the room in which serve may spill its argument.
TEXT ·Reside(SB), 0, $8-24
	NO_LOCAL_POINTERS
	MOVD park+8(FP), R1
	CALL (R1)
	CBZ  R0, done
	MOVD serve+0(FP), R26
	MOVD (R26), R1
	CALL (R1)
	MOVD leave+16(FP), R1
	JMP  (R1)

done:
	RET
