#include "textflag.h"

// Each kernel is func(dst, a, b unsafe.Pointer, bytes int), for a positive multiple of 32 bytes.
// Go's assembler lacks most of these instructions, so they are given as words, less their registers.

#define VECTOR(code, d, n, m) WORD $(code + (m<<16) + (n<<5) + d)

#define BEGIN \
	MOVD   dst+0(FP), R0; \
	MOVD   a+8(FP), R1; \
	MOVD   b+16(FP), R2; \
	MOVD   bytes+24(FP), R3; \
loop: \
	VLD1.P 32(R1), [V0.B16, V1.B16]; \
	VLD1.P 32(R2), [V2.B16, V3.B16]

#define END \
	VST1.P [V4.B16, V5.B16], 32(R0); \
	SUBS   $32, R3; \
	BGT    loop; \
	RET

#define KERNEL(code) BEGIN; VECTOR(code, 4, 0, 2); VECTOR(code, 5, 1, 3); END

// FMIN and FMAX treat NaN and -0 unlike the plain kernels, so these compare (FCMGT) and select.
#define SELECT VBSL V2.B16, V0.B16, V4.B16; VBSL V3.B16, V1.B16, V5.B16
#define SMALLER(compare) BEGIN; VECTOR(compare, 4, 2, 0); VECTOR(compare, 5, 3, 1); SELECT; END
#define GREATER(compare) BEGIN; VECTOR(compare, 4, 0, 2); VECTOR(compare, 5, 1, 3); SELECT; END

TEXT ·addI8(SB), NOSPLIT, $0-32
	KERNEL(0x4e208400)

TEXT ·addI16(SB), NOSPLIT, $0-32
	KERNEL(0x4e608400)

TEXT ·addI32(SB), NOSPLIT, $0-32
	KERNEL(0x4ea08400)

TEXT ·addI64(SB), NOSPLIT, $0-32
	KERNEL(0x4ee08400)

TEXT ·addF32(SB), NOSPLIT, $0-32
	KERNEL(0x4e20d400)

TEXT ·addF64(SB), NOSPLIT, $0-32
	KERNEL(0x4e60d400)

TEXT ·mulI16(SB), NOSPLIT, $0-32
	KERNEL(0x4e609c00)

TEXT ·mulI32(SB), NOSPLIT, $0-32
	KERNEL(0x4ea09c00)

TEXT ·mulF32(SB), NOSPLIT, $0-32
	KERNEL(0x6e20dc00)

TEXT ·mulF64(SB), NOSPLIT, $0-32
	KERNEL(0x6e60dc00)

TEXT ·andBits(SB), NOSPLIT, $0-32
	KERNEL(0x4e201c00)

TEXT ·orBits(SB), NOSPLIT, $0-32
	KERNEL(0x4ea01c00)

TEXT ·xorBits(SB), NOSPLIT, $0-32
	KERNEL(0x6e201c00)

TEXT ·minI8(SB), NOSPLIT, $0-32
	KERNEL(0x4e206c00)

TEXT ·minI16(SB), NOSPLIT, $0-32
	KERNEL(0x4e606c00)

TEXT ·minI32(SB), NOSPLIT, $0-32
	KERNEL(0x4ea06c00)

TEXT ·minU8(SB), NOSPLIT, $0-32
	KERNEL(0x6e206c00)

TEXT ·minU16(SB), NOSPLIT, $0-32
	KERNEL(0x6e606c00)

TEXT ·minU32(SB), NOSPLIT, $0-32
	KERNEL(0x6ea06c00)

TEXT ·minF32(SB), NOSPLIT, $0-32
	SMALLER(0x6ea0e400)

TEXT ·minF64(SB), NOSPLIT, $0-32
	SMALLER(0x6ee0e400)

TEXT ·maxI8(SB), NOSPLIT, $0-32
	KERNEL(0x4e206400)

TEXT ·maxI16(SB), NOSPLIT, $0-32
	KERNEL(0x4e606400)

TEXT ·maxI32(SB), NOSPLIT, $0-32
	KERNEL(0x4ea06400)

TEXT ·maxU8(SB), NOSPLIT, $0-32
	KERNEL(0x6e206400)

TEXT ·maxU16(SB), NOSPLIT, $0-32
	KERNEL(0x6e606400)

TEXT ·maxU32(SB), NOSPLIT, $0-32
	KERNEL(0x6ea06400)

TEXT ·maxF32(SB), NOSPLIT, $0-32
	GREATER(0x6ea0e400)

TEXT ·maxF64(SB), NOSPLIT, $0-32
	GREATER(0x6ee0e400)
