#include "textflag.h"
#include "funcdata.h"

TEXT ·GoroutineOffset(SB), NOSPLIT, $0-8
	MOVQ TLS, AX
	MOVQ AX, ret+0(FP)
	RET

// The frame is the room in which serve may spill its argument.
TEXT ·Reside(SB), 0, $8-24
	NO_LOCAL_POINTERS
	MOVQ  park+8(FP), CX
	CALL  CX
	TESTQ AX, AX
	JZ    done
	MOVQ  serve+0(FP), DX
	MOVQ  (DX), CX
	CALL  CX
	MOVQ  leave+16(FP), CX
	JMP   CX

done:
	LEAQ 8(SP), BP // it was the caller's
	RET
