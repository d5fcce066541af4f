package mpi_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpi/mpitest"
	"mpigo/internal/mpierr"
	"mpigo/provider/sim"
)

func noise(seed, size int) []byte {
	b := make([]byte, size)
	rand.NewChaCha8([32]byte{byte(seed), byte(size)}).Read(b)
	return b
}

var protocolSizes = []int{0, 1, 32, 33, 4000, 4073, 9000, 65536, 65537, 300000}

func TestEverySizeArrivesWhetherOrNotItIsExpected(t *testing.T) {
	for _, late := range []bool{false, true} {
		mpitest.Job{Ranks: 3, Network: sim.Options{Seed: 1, MaxDelay: 3, Window: 2}}.Run(t, func(world *mpi.Comm) error {
			var requests []*mpi.Request
			for dest := range world.Size() {
				for _, size := range protocolSizes {
					r, _ := world.Isend(datatype.OfBytes(noise(world.Rank(), size)), dest, 7)
					requests = append(requests, r)
				}
			}
			if late {
				world.Barrier()
			}
			for source := range world.Size() {
				for _, size := range protocolSizes {
					got := make([]byte, size)
					status, err := world.Recv(datatype.OfBytes(got), source, mpi.AnyTag)
					if err != nil || status != (mpi.Status{Source: source, Tag: 7, Bytes: size}) || !bytes.Equal(got, noise(source, size)) {
						return fmt.Errorf("%d bytes from %d: %+v, %v", size, source, status, err)
					}
				}
			}
			for ready := 0; ready < len(requests); {
				ready += world.Process().AwaitLeading(requests[ready:])
			}
			return nil
		})
	}
}

func TestTruncationKeepsWhatFitsAndNothingMore(t *testing.T) {
	mpitest.Job{Ranks: 2}.Run(t, func(world *mpi.Comm) error {
		for _, size := range protocolSizes[1:] {
			got, peer := make([]byte, size), 1-world.Rank()
			want := append(noise(peer, size)[:size/2], make([]byte, size-size/2)...)
			status, err := world.Sendrecv(datatype.OfBytes(noise(world.Rank(), size)), peer, 0, datatype.OfBytes(got[:size/2]), peer, 0)
			if !errors.Is(err, mpierr.Truncate) || status.Bytes != size/2 || !bytes.Equal(got, want) {
				return fmt.Errorf("%d bytes: %+v, %v", size, status, err)
			}
		}
		return nil
	})
}
