package net

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"mpigo/internal/boot"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/provider/sim"
)

const manyRanks = 10000

// A countingJob is one rank's launcher in a job with a host for each rank. What other ranks
// would have put, it answers with this rank's own.
type countingJob struct {
	place              boot.Place
	values             map[string]string
	puts, gets, fences int
	bytes              int
}

func newCountingJob(rank int, hosts []int) *countingJob {
	return &countingJob{place: boot.Place{Job: "many", Rank: rank, Size: len(hosts), Hosts: hosts}, values: map[string]string{}}
}

func (j *countingJob) Place() boot.Place { return j.place }
func (j *countingJob) Abort(int)         {}
func (j *countingJob) Close() error      { return nil }
func (j *countingJob) Fence() error      { j.fences++; return nil }

func (j *countingJob) Put(key, value string) error {
	j.puts, j.bytes, j.values[key] = j.puts+1, j.bytes+len(value), value
	return nil
}

func (j *countingJob) Get(_ int, key string) (string, error) {
	j.gets++
	return j.values[key], nil
}

func ownHosts(ranks int) (hosts []int) {
	for rank := range ranks {
		hosts = append(hosts, rank)
	}
	return hosts
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func descriptors() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

// startUp runs the real start of rank 0, with shm and tcp, and returns its work and its memory.
func startUp(t *testing.T, ranks int) (work string, memory int) {
	memory, open := heap(), descriptors()
	launcher := newCountingJob(0, ownHosts(ranks))
	p := mpi.NewProcess(mpi.Config{Job: launcher, Environ: func() []string { return []string{"MPIGO_INTERFACES=127.0.0.1"} }})
	if err := p.Init(mpi.ThreadSingle); err != nil {
		t.Fatal(err)
	}
	defer p.Engine().Close()
	return fmt.Sprintf("%d puts of %d bytes in all, %d fences, %d gets, %d descriptors",
		launcher.puts, launcher.bytes, launcher.fences, launcher.gets, descriptors()-open), heap() - memory
}

// docs/networks.md quotes what this logs.
func TestStartUpDoesNotGrowWithTheJob(t *testing.T) {
	smallWork, smallMemory := startUp(t, 10)
	work, memory := startUp(t, manyRanks)
	t.Logf("10 ranks: %s, %d KiB", smallWork, smallMemory>>10)
	t.Logf("%d ranks: %s, %d KiB", manyRanks, work, memory>>10)
	if work != smallWork || memory-smallMemory > 32*manyRanks {
		t.Error("start-up has grown by more than 32 bytes for each other rank")
	}
}

// Each rank in turn starts, hears from the one before it, and tells the next.
func TestOnlyAddressedPeersAreLinked(t *testing.T) {
	network, hosts := sim.NewNetwork(manyRanks, sim.Options{}), ownHosts(manyRanks)
	for rank := range manyRanks {
		end := network.Endpoint(rank)
		p := mpi.NewProcess(mpi.Config{Job: newCountingJob(rank, hosts), Provider: end, Sleeper: end, Environ: func() []string { return nil }})
		count := []int{0}
		err := p.Init(mpi.ThreadSingle)
		if err == nil && rank > 0 {
			_, err = p.World().Recv(datatype.Of(count), rank-1, 0)
		}
		count[0]++
		if err == nil {
			err = p.World().Send(datatype.Of(count), (rank+1)%manyRanks, 0)
		}
		if err != nil || count[0] != rank+1 || end.Sent().Links != 1 {
			t.Fatalf("rank %d: count %d, %+v, %v", rank, count[0], end.Sent(), err)
		}
	}
}
