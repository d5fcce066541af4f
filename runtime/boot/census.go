package boot

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/big"
	"math/bits"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A Census finds out what a launcher does not tell about the ranks that it has put on one host: the CPUs that they
// have, and whether they can all share memory. Those that cannot, as in separate containers, count as on several hosts.
//
// Its steps are StartCensus, a fence, Count, a fence and Read. If the launcher had several hosts, Collect, a fence and
// Conclude follow. A rank makes a fixed number of requests, a host's first one for each rank there, and rank 0 one for each host.
type Census struct {
	job     Job
	place   *Place
	ranks   []int // of the launcher's host
	firsts  []int // in rank 0: the first rank of each host that has several
	own     string
	report  *report
	several bool // the launcher had several hosts
}

// A report is what a host's first rank publishes.
type report struct {
	cores int   // that the ranks have together
	cpus  []int // each rank's first, or -1 if it has them all
	moves []int // a pair for each rank outside the first rank's circle: itself, and the first rank of its own
}

const (
	entryKey  = "census"
	reportKey = "census-host"
	movesKey  = "census-moves"

	circleSize = 8 // an entry is a rank's circle, and then its CPUs as a bit mask
)

// circle is equal for processes that can hand each other shared memory: that takes one kernel, one user, and one space of abstract sockets.
func circle() []byte {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	hash := fnv.New64a()
	fmt.Fprintln(hash, boot, namespace, os.Geteuid())
	return hash.Sum(nil)
}

func ownCPUs() *big.Int {
	var set unix.CPUSet
	unix.SchedGetaffinity(0, &set) // if it fails, nothing is known of them
	mask := new(big.Int)
	for cpu := range len(set) * bits.UintSize {
		if set.IsSet(cpu) {
			mask.SetBit(mask, cpu, 1)
		}
	}
	return mask
}

// StartCensus publishes this rank's entry. Later steps correct the place's Hosts.
func StartCensus(job Job, place *Place) (*Census, error) {
	c := &Census{job: job, place: place, ranks: place.Neighbours(), own: string(append(circle(), ownCPUs().Bytes()...))}
	c.several = len(c.ranks) < place.Size
	if place.Rank == 0 && c.several {
		c.firsts = firstsOfSharedHosts(place.Hosts)
	}
	if len(c.ranks) == 1 {
		return c, nil
	}
	return c, job.Put(entryKey, c.own)
}

func firstsOfSharedHosts(hosts []int) (firsts []int) {
	first := map[int]int{}
	for rank, host := range hosts {
		if before, seen := first[host]; !seen {
			first[host] = rank
		} else if before >= 0 {
			firsts, first[host] = append(firsts, before), -1
		}
	}
	return firsts
}

func (c *Census) entryOf(rank int) (string, error) {
	if rank == c.place.Rank {
		return c.own, nil
	}
	entry, err := c.job.Get(rank, entryKey)
	if err == nil && len(entry) < circleSize {
		err = garbled(rank)
	}
	return entry, err
}

// Count leaves the place's Neighbours right in the first of them, which is to make their shared memory.
func (c *Census) Count() error {
	first := c.ranks[0] == c.place.Rank
	if entry, err := c.entryOf(c.ranks[0]); err != nil || !first && entry[:circleSize] == c.own[:circleSize] {
		return err
	}
	entries := make([]string, len(c.ranks))
	for i, rank := range c.ranks {
		var err error
		if entries[i], err = c.entryOf(rank); err != nil {
			return err
		}
	}
	c.report = &report{moves: c.tallyMoves(entries)}
	c.report.tallyCPUs(entries)
	c.move(c.report.moves)
	if !first || len(c.ranks) == 1 {
		return nil
	}
	return c.job.Put(reportKey, c.report.encode())
}

func (r *report) tallyCPUs(entries []string) {
	all, masks := new(big.Int), make([]big.Int, len(entries))
	for i, entry := range entries {
		all.Or(all, masks[i].SetBytes([]byte(entry[circleSize:])))
	}
	for _, word := range all.Bits() {
		r.cores += bits.OnesCount(uint(word))
	}
	for i := range masks {
		cpu := int(masks[i].TrailingZeroBits())
		if len(masks) > 1 && masks[i].Cmp(all) == 0 {
			cpu = -1
		}
		r.cpus = append(r.cpus, cpu)
	}
}

func (c *Census) tallyMoves(entries []string) (moves []int) {
	firsts := map[string]int{}
	for i, rank := range c.ranks {
		circle := entries[i][:circleSize]
		if _, seen := firsts[circle]; !seen {
			firsts[circle] = rank
		}
		if firsts[circle] != c.ranks[0] {
			moves = append(moves, rank, firsts[circle])
		}
	}
	return moves
}

// move puts ranks on hosts of their own, and numbers all hosts anew. A move that has been made changes nothing.
func (c *Census) move(moves []int) {
	if len(moves) == 0 {
		return
	}
	hosts := slices.Clone(c.place.Hosts)
	for ; len(moves) >= 2; moves = moves[2:] {
		hosts[moves[0]] = -1 - moves[1]
	}
	c.place.Hosts, _ = NumberHosts(len(hosts), func(rank int) (string, error) { return fmt.Sprint(hosts[rank]), nil })
}

// Read leaves the place's Neighbours right in every rank.
func (c *Census) Read() (err error) {
	if c.report == nil {
		if c.report, err = c.reportOf(c.ranks[0], reportKey); err != nil {
			return err
		}
		c.move(c.report.moves)
	}
	return nil
}

// Collect has rank 0 publish the moves of all hosts.
func (c *Census) Collect() error {
	if c.place.Rank != 0 || !c.several {
		return nil
	}
	var all report
	for _, first := range c.firsts {
		r, err := c.reportOf(first, reportKey)
		if err != nil {
			return err
		}
		all.moves = append(all.moves, r.moves...)
	}
	return c.job.Put(movesKey, all.encode())
}

// Conclude leaves all of the place's Hosts right.
func (c *Census) Conclude() error {
	if !c.several {
		return nil
	}
	all, err := c.reportOf(0, movesKey)
	if err == nil {
		c.move(all.moves)
	}
	return err
}

// Cores returns how many CPUs the ranks of the launcher's host have together.
func (c *Census) Cores() int { return cmp.Or(c.report.cores, runtime.NumCPU()) }

// Crowded reports whether they outnumber those.
func (c *Census) Crowded() bool { return len(c.ranks) > c.Cores() }

// CPUs returns a CPU of each of them, up to and including this one; -1 for a rank that is not bound.
func (c *Census) CPUs() []int { return c.report.cpus[:slices.Index(c.ranks, c.place.Rank)+1] }

func (r *report) encode() string {
	var b []byte
	for _, n := range slices.Concat([]int{r.cores, len(r.cpus)}, r.cpus, r.moves) {
		b = binary.AppendVarint(b, int64(n))
	}
	return string(b)
}

func (c *Census) reportOf(rank int, key string) (*report, error) {
	text, err := c.job.Get(rank, key)
	if err != nil {
		return nil, err
	}
	var numbers []int
	for rest := strings.NewReader(text); rest.Len() > 0; {
		n, _ := binary.ReadVarint(rest)
		numbers = append(numbers, int(n))
	}
	if len(numbers) < 2 || uint(numbers[1]) > uint(len(numbers)-2) {
		return nil, garbled(rank)
	}
	return &report{cores: numbers[0], cpus: numbers[2:][:numbers[1]], moves: numbers[2:][numbers[1]:]}, nil
}

func garbled(rank int) error {
	return fmt.Errorf("the launcher has garbled what rank %d published", rank)
}
