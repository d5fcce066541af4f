package file

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/datatype"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/mpierr"
)

// stripes shows length bytes of every stride.
func stripes(displacement, length, stride int) View {
	filetype := committed(datatype.Resized(must(datatype.Contiguous(length, datatype.Byte)), 0, stride))
	return View{displacement, datatype.Byte, filetype, "native"}
}

func letters(rank, count int) datatype.Buffer {
	return datatype.OfBytes(bytes.Repeat([]byte{'a' + byte(rank)}, count))
}

func expect(t *testing.T, got, expected []byte) {
	t.Helper()
	if !bytes.Equal(got, expected) {
		t.Errorf("the file holds %d bytes, %.60q; expected %d, %.60q", len(got), got, len(expected), expected)
	}
}

func TestOverlappingViewsLeaveTheirHolesAlone(t *testing.T) {
	// The ranks' bytes add up to more than half of the range, and all but fill some windows.
	got := withFile(t, mpitest.Job{Ranks: 2}, bytes.Repeat([]byte("."), 5000), func(world *mpi.Comm, f *File) error {
		must(0, f.SetView(stripes(world.Rank(), 2, 4), nil, nil))
		_, err := f.WriteAll(At(0), letters(0, 2*1250-2*world.Rank()))
		return err
	})
	expect(t, got, append(bytes.Repeat([]byte("aaa."), 1249), "aa.."...))
}

func TestScatteredWritesKeepWhatOthersWriteBetween(t *testing.T) {
	const ranks, pieces = 4, 20000
	got := withFile(t, mpitest.Job{Ranks: ranks}, nil, func(world *mpi.Comm, f *File) error {
		must(0, f.SetView(stripes(world.Rank(), 1, ranks), nil, nil))
		batch := []int{5, 50, 500, 5000}[world.Rank()]
		for range pieces / batch {
			must(f.Write(Individual(), letters(world.Rank(), batch)))
		}
		return nil
	})
	expect(t, got, bytes.Repeat([]byte("abcd"), pieces))
}

func TestAViewOfABillionPiecesCostsNoMemory(t *testing.T) {
	const pieces = 1 << 30
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	withFile(t, mpitest.Job{Ranks: 2}, nil, func(world *mpi.Comm, f *File) error {
		filetype := committed(datatype.Vector(pieces, 4, 8, datatype.Byte))
		must(0, f.SetView(View{4 * world.Rank(), datatype.Byte, filetype, "native"}, nil, nil))
		must(f.WriteAll(At(4*(pieces-1000)), letters(world.Rank(), 4000)))
		tail := make([]byte, 9000)
		n := must(f.storage.read(tail, 8*(pieces-1000)))
		if !bytes.Equal(tail[:n], bytes.Repeat([]byte("aaaabbbb"), 1000)) {
			return fmt.Errorf("the file ends in %d bytes, %.40q", n, tail)
		}
		must(0, f.Seek(0, SeekEnd))
		if must(f.Position()) != 4*pieces+4*(1-world.Rank()) {
			return fmt.Errorf("the end is at offset %d", f.position)
		}
		return f.SetSize(0)
	})
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 16<<20 {
		t.Errorf("%d bytes were allocated", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestOneAccessGoesOnPastTheKernelsLimit(t *testing.T) {
	const size = 5 << 30
	untouched := must(unix.Mmap(-1, 0, size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE))
	defer unix.Munmap(untouched)
	s := storage{name: os.DevNull}
	mpitest.Job{Ranks: 1}.Run(t, func(world *mpi.Comm) error {
		s.gate = world.Process().Engine().Gate
		must(0, s.open(WriteOnly, 0))
		if n := must(s.write(untouched, 0)); n != size {
			return fmt.Errorf("wrote %d bytes", n)
		}
		return s.close()
	})
}

func TestOnlyAReadOnlyViewMayShowBytesTwice(t *testing.T) {
	withFile(t, mpitest.Job{Ranks: 2}, []byte("0123456"), func(world *mpi.Comm, f *File) error {
		twice := View{0, datatype.Int16, committed(datatype.Indexed([]int{3, 1}, []int{0, 1}, datatype.Int16)), "native"}
		backwards := View{0, datatype.Byte, committed(datatype.IndexedBlock(1, []int{1, 0}, datatype.Byte)), "native"}
		reader := must(Open(world, f.storage.name, ReadOnly, nil))
		if !errors.Is(f.SetView(twice, nil, nil), mpierr.IO) || !errors.Is(reader.SetView(backwards, nil, nil), mpierr.IO) {
			return fmt.Errorf("a view that the standard forbids was accepted")
		}
		must(0, reader.SetView(twice, nil, nil))
		got := make([]byte, 30)
		if n := must(reader.ReadAll(At(0), datatype.OfBytes(got))).Bytes; string(got[:n]) != "012345236" {
			return fmt.Errorf("read %q", got[:n])
		}
		return reader.Close()
	})
}

func TestTheSharedPointerAcrossHosts(t *testing.T) {
	const ranks, rounds = 5, 20
	got := withFile(t, mpitest.Job{Ranks: ranks, RanksPerHost: 2}, nil, func(world *mpi.Comm, f *File) error {
		for round := range rounds {
			must(0, f.SetView(View{3 * ranks * round, datatype.Byte, datatype.Byte, "native"}, nil, nil))
			request := must(f.Iwrite(Shared(), letters(world.Rank(), 1)))
			must(f.Write(Shared(), letters(world.Rank(), 1)))
			must(request.Wait())
			if round%2 == 0 {
				must(f.WriteAll(Shared(), letters(world.Rank(), 1)))
			} else {
				must(f.Write(At(2*ranks+world.Rank()), letters(world.Rank(), 1)))
			}
		}
		return nil
	})
	for record := range slices.Chunk(got, 3*ranks) {
		slices.Sort(record[:2*ranks])
	}
	expect(t, got, bytes.Repeat([]byte("aabbccddeeabcde"), rounds))
}

func TestNonblockingCallsWaitForNobody(t *testing.T) {
	started := make(chan bool)
	got := withFile(t, mpitest.Job{Ranks: 2, RanksPerHost: 1}, nil, func(world *mpi.Comm, f *File) error {
		must(0, f.SetView(stripes(world.Rank(), 1, 2), nil, nil))
		if world.Rank() == 0 {
			<-started
		}
		requests := []*mpi.Request{
			must(f.IwriteAll(At(1), letters(world.Rank(), 100))),
			must(f.Iwrite(Shared(), letters(world.Rank(), world.Rank()))),
		}
		if world.Rank() == 1 {
			close(started)
		}
		for _, request := range requests {
			must(request.Wait())
		}
		return nil
	})
	expect(t, got, append([]byte("\x00b"), bytes.Repeat([]byte("ab"), 100)...))
}

func TestAtomicModeKeepsAccessesWhole(t *testing.T) {
	const pieces = 200
	job := mpitest.Job{Ranks: 3, Level: mpi.ThreadMultiple}
	withFile(t, job, make([]byte, 2*pieces), func(world *mpi.Comm, f *File) (err error) {
		must(0, f.SetView(stripes(0, 1, 2), nil, nil))
		must(0, f.SetAtomic(true))
		f.storage.mappable = false // one call a piece leaves the most room to interleave
		var threads sync.WaitGroup
		for thread := range 2 {
			threads.Go(func() {
				world.Process().Enter()
				defer world.Process().Leave()
				seen := make([]byte, pieces)
				for range 20 {
					must(f.Write(At(0), letters(2*world.Rank()+thread, pieces)))
					must(f.Read(At(0), datatype.OfBytes(seen)))
					if bytes.Count(seen, seen[:1]) != pieces {
						err = fmt.Errorf("read a mixture: %q", seen)
					}
				}
			})
		}
		world.Process().Outside(threads.Wait)
		return err
	})
}

func TestOrderedWritesToAPipe(t *testing.T) {
	name, got := filepath.Join(t.TempDir(), "pipe"), make(chan []byte)
	must(0, unix.Mkfifo(name, 0o600))
	go func() { got <- must(os.ReadFile(name)) }()
	mpitest.Job{Ranks: 3}.Run(t, func(world *mpi.Comm) error {
		f := must(Open(world, name, WriteOnly|Sequential, nil))
		must(f.WriteAll(Shared(), letters(world.Rank(), 2)))
		must(0, f.SetView(View{DisplacementCurrent, datatype.Int16, datatype.Int16, "external32"}, nil, nil))
		must(f.WriteAll(Shared(), datatype.Of([]int16{'0'<<8 | '1' + int16(world.Rank())})))
		if f.View().Displacement != 6 {
			return fmt.Errorf("the view starts at %d", f.View().Displacement)
		}
		return f.Close()
	})
	expect(t, <-got, []byte("aabbcc010203"))
}

func TestPlainAccessesAllocateNothing(t *testing.T) {
	withFile(t, mpitest.Job{Ranks: 1}, nil, func(_ *mpi.Comm, f *File) error {
		b := datatype.Of(make([]float64, 100))
		for _, representation := range []string{"native", "external32"} {
			must(0, f.SetView(View{0, datatype.Double, datatype.Double, representation}, nil, nil))
			if n := testing.AllocsPerRun(20, func() { must(f.WriteAll(At(0), b)); must(f.Read(At(0), b)) }); n != 0 {
				return fmt.Errorf("%v allocations in %s", n, representation)
			}
		}
		return nil
	})
}

func TestACallOutsideTheGateLeavesItOpen(t *testing.T) {
	s := storage{name: os.DevNull, gate: new(engine.Gate)}
	s.gate.Share()
	must(0, s.open(WriteOnly, 0))
	must(0, s.close())
	entered := make(chan bool)
	go func() { s.gate.Enter(); close(entered) }()
	select {
	case <-entered:
	case <-time.After(30 * time.Second):
		t.Error("the gate stayed shut")
	}
}
