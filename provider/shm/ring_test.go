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
	return &writer{ring: ringIn(memory, new(shuttlePool))}, &reader{ring: ringIn(memory, new(shuttlePool))}
}

func next(r *reader) (frame []byte) {
	for size, ok := r.peek(); ok; size, ok = r.peek() {
		frame = r.take(size)
		if frame != nil {
			break
		}
	}
	return frame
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
			for w.Reserve(len(f)) == nil {
				runtime.Gosched()
			}
			copy(w.Reserve(len(f)), f)
			w.commit()
		}
	}()
	random := rand.New(rand.NewPCG(1, 1))
	for i := range frames {
		got := next(r)
		for ; got == nil; got = next(r) {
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
			binary.NativeEndian.PutUint64(w.Reserve(size)[56:], stamp(w.position+64+testCapacity)<<32)
		}
		w.Reserve(size)
		w.commit()
		if len(next(r)) != size || next(r) != nil {
			t.Fatalf("at position %d the reader saw a frame that was not sent", w.position)
		}
		r.release()
	}
}
