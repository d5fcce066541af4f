package shm

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"testing"
)

const testCapacity = 4096

func newRing() (*writer, *reader) {
	memory := make([]byte, framesAt+testCapacity)
	return &writer{ring: ringIn(memory)}, &reader{ring: ringIn(memory)}
}

func TestFramesOfEverySizeCrossInOrder(t *testing.T) {
	const frames = 20000
	w, r := newRing()
	frame := func(random *rand.Rand) []byte {
		return bytes.Repeat([]byte{byte(random.Uint32())}, random.IntN(largestFrame(testCapacity)+1)>>random.IntN(6))
	}
	go func() {
		random := rand.New(rand.NewPCG(1, 1))
		for range frames {
			f := frame(random)
			for w.reserve(len(f)) == nil {
				runtime.Gosched()
			}
			copy(w.reserve(len(f)), f)
			w.commit()
		}
	}()
	random := rand.New(rand.NewPCG(1, 1))
	for i := range frames {
		got := r.next()
		for ; got == nil; got = r.next() {
			r.release()
			runtime.Gosched()
		}
		if want := frame(random); !bytes.Equal(got, want) {
			t.Fatalf("frame %d has %d bytes, and should have %d, or they differ", i, len(got), len(want))
		}
		r.release()
	}
}

func TestAnOldPayloadNeverPassesForAFlag(t *testing.T) {
	w, r := newRing()
	for w.position < 3*testCapacity {
		size := 0
		if w.position < testCapacity {
			size = 120 // two lines, the second of which starts as the next lap's flag would
			binary.NativeEndian.PutUint64(w.reserve(size)[56:], stamp(w.position+64+testCapacity)<<32)
		}
		w.reserve(size)
		w.commit()
		if len(r.next()) != size || r.next() != nil {
			t.Fatalf("at position %d the reader saw a frame that was not sent", w.position)
		}
		r.release()
	}
}
