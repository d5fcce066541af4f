package file

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestLustreLayouts(t *testing.T) {
	words := func(values ...uint32) []byte {
		b, _ := binary.Append(nil, binary.NativeEndian, values)
		return b
	}
	plain := func(stripe uint32) []byte { return words(0x0bd10bd0, 1, 0, 0, 0, 0, stripe, 4) }
	part := func(flags, at uint32) []byte { return words(1, flags, 0, 0, 0, 0, at, 32, 0, 0, 0, 0) }
	progressive := slices.Concat(words(0x0bd60bd0, 272, 0, 3<<16, 0, 0, 0, 0),
		part(0x10, 176), part(0, 208), part(0x40, 240), plain(1<<20), plain(16<<20), plain(65536))
	for name, c := range map[string]struct {
		layout []byte
		want   int
	}{
		"plain":       {plain(2 << 20), 2 << 20},
		"progressive": {progressive, 16 << 20},
		"cut short":   {progressive[:100], 0},
		"foreign":     {words(0x0bd70bd0, 1, 2, 3, 4, 5, 6, 7), 0},
		"empty":       {nil, 0},
	} {
		if got := stripeIn(c.layout); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
