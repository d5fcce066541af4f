package rma

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/reduce"
	"mpigo/provider/sim"
)

// goodMessages returns a description and then one message of every kind.
func goodMessages() (messages [][]byte) {
	add := func(head, body []byte) { messages = append(messages, slices.Concat(head, body)) }
	strided, _ := datatype.Vector(2, 1, -3, datatype.Int32)
	add(bytesOf(&header{kind: describeMessage, flags: lastFlag}), strided.Marshal(nil))
	for _, h := range []header{
		{}, {flags: fetchFlag}, {flags: describedFlag}, {op: reduce.Sum.Code()},
		{flags: describedFlag | fetchFlag, op: reduce.Max.Code()}, {flags: fetchFlag | swapFlag, op: reduce.Replace.Code()},
	} {
		h.basic = uint8(datatype.Int32.Number())
		data := []byte("12345678")
		if h.flags&swapFlag != 0 {
			data = append(data, data...)
		}
		add(bytesOf(&access{h, 16, 2, 0, 8}), data)
	}
	for kind := flushMessage; kind <= completeMessage; kind++ {
		add(bytesOf(&answer{header{kind: kind}, 4}), []byte("1234"))
	}
	return messages
}

// feed gives messages to a window in the middle of some memory, and checks the rest of that.
func feed(t *testing.T, dynamic bool, messages [][]byte) (rejected int) {
	const size = 64
	mpitest.Job{Ranks: 1}.Run(t, func(world *mpi.Comm) error {
		memory := make([]byte, 3*size)
		base := unsafe.Pointer(&memory[size])
		w, err := Create(world, base, size, 1, nil)
		if dynamic && err == nil {
			w, err = CreateDynamic(world, nil)
			if err == nil {
				err = w.Attach(base, size)
			}
		}
		if err != nil {
			return err
		}
		w.engine.Handle(engine.WindowChannel, func(*engine.Peer, []byte) {}) // its answers
		for _, message := range messages {
			message = slices.Clone(message)
			copy(message, bytesOf(new(w.comm.Context())))
			if a, _, ok := cut[access](message); ok && dynamic && a.kind == accessMessage {
				a.offset += address(base)
				copy(message, bytesOf(&a))
			}
			if w.service.receive(w.self.peer, message) != nil {
				rejected++
			}
		}
		if outside := slices.Concat(memory[:size], memory[2*size:]); slices.Max(outside) != 0 {
			return errors.New("a message changed memory outside the window")
		}
		return nil
	})
	return rejected
}

func TestDamagedMessagesStayInsideTheWindow(t *testing.T) {
	good, random := goodMessages(), rand.New(rand.NewPCG(1, 2))
	if rejected := feed(t, false, good[:7]); rejected > 0 {
		t.Fatalf("%d good accesses were rejected", rejected)
	}
	var damaged [][]byte
	for range 20000 {
		message := slices.Clone(good[random.IntN(len(good))])
		for range random.IntN(4) {
			message[random.IntN(len(message))] = byte(random.IntN(1 << random.IntN(9)))
		}
		damaged = append(damaged, message[:len(message)-random.IntN(2)*random.IntN(len(message))])
	}
	for _, dynamic := range []bool{false, true} {
		if rejected := feed(t, dynamic, damaged); rejected == 0 || rejected == len(damaged) {
			t.Errorf("%d of %d messages were rejected", rejected, len(damaged))
		}
	}
}

func FuzzReceive(f *testing.F) {
	good := goodMessages()
	for i, message := range good {
		f.Add(i%2 == 0, good[0], message)
	}
	f.Fuzz(func(t *testing.T, dynamic bool, first, second []byte) { feed(t, dynamic, [][]byte{first, second}) })
}

func TestHugeTransfersAreHeldBack(t *testing.T) {
	const size = 4 * fetchLimit
	mpitest.Job{Ranks: 2, Network: sim.Options{MaxFrame: 64 << 10, Window: 64}}.Run(t, func(world *mpi.Comm) error {
		w, err := Allocate(world, size, 1, nil)
		if err != nil {
			return err
		}
		to := Target{Rank: 1 - world.Rank(), Count: size, Type: datatype.Byte}
		err = errors.Join(w.Fence(0), w.Get(datatype.OfBytes(make([]byte, size)), to))
		if out := w.targets[to.Rank].out; out.fetching > fetchLimit+chunkSize || out.sent == out.issued {
			t.Errorf("%d bytes were asked for at once", out.fetching)
		}
		return errors.Join(err, w.Fence(0), w.Free())
	})
}
