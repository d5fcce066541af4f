package datatype

import "encoding/binary"

// swapBytes copies src to dst, reversing each group of width bytes: 1, 2, 4, 8 or 16.
func swapBytes(dst, src []byte, width int) {
	if width == 1 {
		copy(dst, src)
		return
	}
	done := swapVectors(dst[:len(src)], src, width)
	swapPlain(dst[done:], src[done:], width)
}

func swapPlain(dst, src []byte, width int) {
	little, big := binary.LittleEndian, binary.BigEndian
	switch width {
	case 2:
		for i := 0; i < len(src); i += 2 {
			big.PutUint16(dst[i:], little.Uint16(src[i:]))
		}
	case 4:
		for i := 0; i < len(src); i += 4 {
			big.PutUint32(dst[i:], little.Uint32(src[i:]))
		}
	case 8:
		for i := 0; i < len(src); i += 8 {
			big.PutUint64(dst[i:], little.Uint64(src[i:]))
		}
	case 16:
		for i := 0; i < len(src); i += 16 {
			low, high := little.Uint64(src[i:]), little.Uint64(src[i+8:])
			big.PutUint64(dst[i:], high)
			big.PutUint64(dst[i+8:], low)
		}
	}
}
