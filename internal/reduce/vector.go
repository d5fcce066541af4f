package reduce

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// vectorBytes is how much a vector kernel does in a step; the plain kernel does what is left over.
const vectorBytes = 32

var haveVectors = cpu.X86.HasAVX2 || cpu.ARM64.HasASIMD

// haveWideVectors asks for VBMI2 too, since the processors without it slow down when they use AVX-512.
var haveWideVectors = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2

// These are AVX2 or AVX-512 on amd64, and NEON on arm64. Their last argument counts bytes.

func addI8(dst, a, b unsafe.Pointer, bytes int)
func addI16(dst, a, b unsafe.Pointer, bytes int)
func addI32(dst, a, b unsafe.Pointer, bytes int)
func addI64(dst, a, b unsafe.Pointer, bytes int)
func addF32(dst, a, b unsafe.Pointer, bytes int)
func addF64(dst, a, b unsafe.Pointer, bytes int)
func mulI16(dst, a, b unsafe.Pointer, bytes int)
func mulI32(dst, a, b unsafe.Pointer, bytes int)
func mulF32(dst, a, b unsafe.Pointer, bytes int)
func mulF64(dst, a, b unsafe.Pointer, bytes int)
func andBits(dst, a, b unsafe.Pointer, bytes int)
func orBits(dst, a, b unsafe.Pointer, bytes int)
func xorBits(dst, a, b unsafe.Pointer, bytes int)
func minI8(dst, a, b unsafe.Pointer, bytes int)
func minI16(dst, a, b unsafe.Pointer, bytes int)
func minI32(dst, a, b unsafe.Pointer, bytes int)
func minU8(dst, a, b unsafe.Pointer, bytes int)
func minU16(dst, a, b unsafe.Pointer, bytes int)
func minU32(dst, a, b unsafe.Pointer, bytes int)
func minF32(dst, a, b unsafe.Pointer, bytes int)
func minF64(dst, a, b unsafe.Pointer, bytes int)
func maxI8(dst, a, b unsafe.Pointer, bytes int)
func maxI16(dst, a, b unsafe.Pointer, bytes int)
func maxI32(dst, a, b unsafe.Pointer, bytes int)
func maxU8(dst, a, b unsafe.Pointer, bytes int)
func maxU16(dst, a, b unsafe.Pointer, bytes int)
func maxU32(dst, a, b unsafe.Pointer, bytes int)
func maxF32(dst, a, b unsafe.Pointer, bytes int)
func maxF64(dst, a, b unsafe.Pointer, bytes int)
