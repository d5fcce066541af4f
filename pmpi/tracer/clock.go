package tracer

import (
	"cmp"
	"hash/fnv"
	"math"
	"os"
	"slices"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/pmpi/trace"
)

// pings is how many round trips are timed. The offset comes from the quickest, and is right to within half of it.
const pings = 16

// synchronize finds this rank's offset from the clock of rank 0. The first rank of each host asks
// rank 0, and the others ask that one. Ranks that read the same clock see so, and measure nothing.
func synchronize(c *mpi.Comm) (sync trace.Sync, err error) {
	hosts, me, clock := c.Process().Place().Hosts, c.Rank(), clockIdentity()
	first := slices.Index(hosts, hosts[me])
	sync.Local = trace.Now()
	if me != first {
		return askClock(c, first, clock)
	}
	if me != 0 {
		sync, err = askClock(c, 0, clock)
	}
	seen := map[int]bool{hosts[me]: true}
	for rank := me + 1; rank < len(hosts); rank++ {
		if hosts[rank] == hosts[me] || me == 0 && !seen[hosts[rank]] {
			seen[hosts[rank]] = true
			err = cmp.Or(err, tellClock(c, rank, clock, sync.Offset)) // the others wait, even if one has died
		}
	}
	return sync, err
}

// askClock sends the identity of its clock, and gets the other's identity, offset and time.
func askClock(c *mpi.Comm, rank int, clock int64) (best trace.Sync, err error) {
	question, answer, quickest := []int64{clock}, make([]int64, 3), int64(math.MaxInt64)
	for range pings {
		sent := trace.Now()
		if _, err := c.Sendrecv(datatype.Of(question), rank, clockTag, datatype.Of(answer), rank, clockTag); err != nil {
			return best, err
		}
		if answer[0] == clock {
			return trace.Sync{Local: sent, Offset: answer[1]}, nil
		}
		if took := trace.Now() - sent; took < quickest {
			quickest, best = took, trace.Sync{Local: sent + took/2, Offset: answer[1] + answer[2] - sent - took/2}
		}
	}
	return best, nil
}

func tellClock(c *mpi.Comm, rank int, clock, offset int64) (err error) {
	question := []int64{clock + 1}
	for i := 0; i < pings && question[0] != clock && err == nil; i++ {
		if _, err = c.Recv(datatype.Of(question), rank, clockTag); err == nil {
			err = c.Send(datatype.Of([]int64{clock, offset, trace.Now()}), rank, clockTag)
		}
	}
	return err
}

// clockIdentity is the same in processes of one boot of one kernel whose clocks are not shifted apart.
func clockIdentity() int64 {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return trace.Now()
	}
	shift, _ := os.ReadFile("/proc/self/timens_offsets")
	hash := fnv.New64a()
	hash.Write(append(boot, shift...))
	return int64(hash.Sum64())
}
