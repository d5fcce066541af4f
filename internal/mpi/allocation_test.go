package mpi_test

import (
	"crypto/rand"
	"testing"

	"mpigo/internal/boot"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
	"mpigo/provider/shm"
)

// A seat is a rank of a job that needs no launcher.
type seat struct {
	boot.Job
	rank int
}

func (s seat) Place() boot.Place { return boot.Place{Rank: s.rank, Size: 2, Hosts: []int{0, 0}} }

// pairOverRings returns two ranks, joined by real rings, that one goroutine drives in turn.
func pairOverRings(t testing.TB) (worlds [2]*mpi.Comm) {
	settings, _ := tool.Read(nil)
	key := shmem.Key{Name: "mpigo-" + rand.Text(), Secret: "secret"}
	var hosts [2]*shmem.Host
	for rank := range hosts {
		var err error
		hosts[rank], err = shmem.Enter(key, rank, 2, false)
		if err != nil {
			t.Fatal(err)
		}
	}
	for rank, host := range hosts {
		host.StopAdmitting()
		rings := shm.New(host, []int{0, 1}, settings, false)
		t.Cleanup(func() { rings.Close() })
		p := mpi.NewProcess(mpi.Config{Environ: func() []string { return nil }, Job: seat{rank: rank}, Provider: rings})
		if err := p.Init(mpi.ThreadSingle); err != nil {
			t.Fatal(err)
		}
		worlds[rank] = p.World()
	}
	return worlds
}

// smallMessages returns a function that sends an expected and an unexpected message.
func smallMessages(t testing.TB) func() {
	worlds, out, in := pairOverRings(t), datatype.Of(make([]float64, 1)), datatype.Of(make([]float64, 1))
	return func() {
		receiving, _ := worlds[1].Irecv(in, 0, 1)
		worlds[0].Send(out, 1, 2)
		sending, _ := worlds[0].Isend(out, 1, 1)
		for _, r := range [...]*mpi.Request{sending, receiving} {
			r.Wait()
			r.Recycle()
		}
		if status, err := worlds[1].Recv(in, mpi.AnySource, mpi.AnyTag); err != nil || status.Tag != 2 {
			t.Fatal(status, err)
		}
	}
}

func TestSmallMessagesAllocateNothing(t *testing.T) {
	exchange := smallMessages(t)
	many := func() {
		for range 5000 { // more than once round the ring
			exchange()
		}
	}
	if allocations := testing.AllocsPerRun(1, many); allocations != 0 {
		t.Errorf("10,000 messages made %v allocations", allocations)
	}
}

func BenchmarkTwoSmallMessages(b *testing.B) {
	exchange := smallMessages(b)
	for b.Loop() {
		exchange()
	}
}
