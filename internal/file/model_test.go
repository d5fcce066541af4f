package file

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/provider/sim"
	"mpigo/runtime/info"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func committed(t *datatype.Type, err error) *datatype.Type {
	must(t, err).Commit()
	return t
}

// withFile runs body on each rank with a file open, and returns what the file holds afterwards.
func withFile(t *testing.T, job mpitest.Job, before []byte, body func(world *mpi.Comm, f *File) error) []byte {
	t.Helper()
	folder := t.TempDir()
	name := filepath.Join(folder, "data")
	must(0, os.WriteFile(name, before, 0o600))
	job.Environ = []string{"MPIGO_FILE_SYNC_ON_CLOSE=false"}
	job.Run(t, func(world *mpi.Comm) error {
		world.Process().Enter()
		defer world.Process().Leave()
		f := must(Open(world, name, ReadWrite, nil))
		if err := body(world, f); err != nil {
			return err
		}
		if entries := must(os.ReadDir(folder)); len(entries) != 1 {
			return fmt.Errorf("the folder holds %v", entries)
		}
		return f.Close()
	})
	return must(os.ReadFile(name))
}

// A scene is one access of MPI_LONG by every rank, with the position of each item spelled out.
type scene struct {
	representation string
	width          int // of an item in the file
	spacing        int // of items in memory
	hints          *info.Info
	how            int
	ranks          []role
}

type role struct {
	view      View
	offset    int
	positions []int
	values    []int64
}

// newScene deals the slots of a repeating pattern out to the ranks, and leaves some to nobody.
func newScene(random *rand.Rand, ranks int) scene {
	s := scene{representation: "native", width: 8, spacing: 1 + random.IntN(2), hints: info.New(), how: random.IntN(4)}
	if random.IntN(2) == 0 {
		s.representation, s.width = "external32", 4
	}
	s.hints.Set("cb_block_size", strconv.Itoa(5+random.IntN(1<<random.IntN(16))))
	s.hints.Set("cb_nodes", strconv.Itoa(1+random.IntN(ranks)))
	slots, owners, period := make([][]int, ranks), ranks+random.IntN(2), 0
	for range 1 + random.IntN(40) {
		owner := random.IntN(owners)
		for range 1 + random.IntN(1<<random.IntN(5)) {
			if owner < ranks {
				slots[owner] = append(slots[owner], period)
			}
			period++
		}
	}
	displacement, tiles := random.IntN(5000), 1+random.IntN(12)
	for _, mine := range slots {
		filetype := committed(datatype.Resized(must(datatype.IndexedBlock(1, mine, datatype.Long)), 0, period*s.width))
		r := role{view: View{displacement, datatype.Long, filetype, s.representation}, offset: random.IntN(len(mine) + 1)}
		for item := r.offset; item < tiles*len(mine); item++ {
			r.positions = append(r.positions, displacement+s.width*(item/len(mine)*period+mine[item%len(mine)]))
			r.values = append(r.values, int64(int32(random.Uint32())))
		}
		s.ranks = append(s.ranks, r)
	}
	return s
}

func (s scene) paint(image []byte) []byte {
	image = slices.Clone(image)
	for _, r := range s.ranks {
		for i, position := range r.positions {
			image = append(image, make([]byte, max(0, position+s.width-len(image)))...)
			if s.width == 8 {
				binary.NativeEndian.PutUint64(image[position:], uint64(r.values[i]))
			} else {
				binary.BigEndian.PutUint32(image[position:], uint32(r.values[i]))
			}
		}
	}
	return image
}

// access moves a rank's items in the scene's way, and returns the bytes that its status counts.
func (s scene) access(f *File, d direction, r role, memory []int64) int {
	must(0, f.SetView(r.view, nil, s.hints))
	b := datatype.Of(memory)
	b.Count, b.Type = len(r.values), committed(datatype.Resized(datatype.Long, 0, 8*s.spacing))
	switch s.how {
	case 0:
		return must(f.runIndependent(d, At(r.offset), b)).Bytes
	case 1:
		half := b.Count / 2
		must(0, f.Seek(r.offset, SeekSet))
		first := must(f.startCollective(d, Individual(), b.Items(0, half), nil))
		second := must(f.startCollective(d, Individual(), b.Items(half, b.Count-half), nil))
		return must(second.Wait()).Bytes + must(first.Wait()).Bytes
	}
	return must(f.runCollective(d, At(r.offset), b, nil)).Bytes
}

func (s scene) write(f *File, r role) error {
	memory := make([]int64, s.spacing*len(r.values)+1)
	for i, value := range r.values {
		memory[i*s.spacing] = value
	}
	if n := s.access(f, writing, r, memory); n != 8*len(r.values) {
		return fmt.Errorf("wrote %d bytes of %d items", n, len(r.values))
	}
	return nil
}

// read checks that a file cut off at size yields the items before the cut, and nothing else.
func (s scene) read(f *File, r role, size int) error {
	memory := slices.Repeat([]int64{-7}, s.spacing*len(r.values)+1)
	expected, count := slices.Clone(memory), 0
	n := s.access(f, reading, r, memory)
	for i, position := range r.positions {
		if position+s.width <= size {
			expected[i*s.spacing], count = r.values[i], count+8
		} else if position < size && s.representation == "native" {
			part := size - position
			count, expected[i*s.spacing] = count+part, r.values[i]&(1<<(8*part)-1)|-7&^(1<<(8*part)-1)
		}
	}
	if n != count || !slices.Equal(memory, expected) {
		return fmt.Errorf("read %d bytes, expected %d; values equal: %t", n, count, slices.Equal(memory, expected))
	}
	return nil
}

func TestRandomViewsAgainstAModel(t *testing.T) {
	var exchanges atomic.Int32
	const seeds = 100
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 5))
		job := mpitest.Job{Ranks: 1 + random.IntN(5), RanksPerHost: random.IntN(3), Network: sim.Options{Seed: seed, MaxDelay: 3}}
		scenes := []scene{newScene(random, job.Ranks), newScene(random, job.Ranks)}
		before := bytes.Repeat([]byte{0xa5}, random.IntN(20000))
		expected := scenes[1].paint(scenes[0].paint(before))
		cut := len(expected) - random.IntN(len(expected)/2+1)*random.IntN(2)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			withFile(t, job, before, func(world *mpi.Comm, f *File) error {
				for _, s := range scenes {
					must(0, s.write(f, s.ranks[world.Rank()]))
					must(0, world.Barrier())
				}
				if !bytes.Equal(must(os.ReadFile(f.storage.name)), expected) {
					return fmt.Errorf("the file differs from the model")
				}
				must(0, f.SetSize(cut))
				if world.Rank() == 0 && f.collectives.exchange.ranks != nil {
					exchanges.Add(1)
				}
				return scenes[1].read(f, scenes[1].ranks[world.Rank()], cut)
			})
		})
	}
	if exchanges.Load() < seeds/4 {
		t.Errorf("only %d of %d jobs exchanged data", exchanges.Load(), seeds)
	}
}
