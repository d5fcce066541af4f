package boot

import (
	"cmp"
	"encoding/binary"
	"errors"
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

// A Census is what a launcher's map of hosts does not tell about the ranks: the CPUs that those of this host have,
// and which can share memory. The ranks of a host that can are a shared-memory domain; separate containers make several.
type Census struct {
	cores   int         // that this host's ranks have together
	cpus    []int       // the first of each of them; -1 if it has them all, or has not been heard of
	domains map[int]int // by rank; 0, for a host's first domain, is left out
}

// Cores returns how many CPUs the ranks of this host have together.
func (c Census) Cores() int { return cmp.Or(c.cores, runtime.NumCPU()) }

// CPUs returns a CPU of each of this host's ranks; -1 for a rank that is not bound.
func (c Census) CPUs() []int { return c.cpus }

// Domain returns the number of a rank's domain on its host.
func (c Census) Domain(rank int) int { return c.domains[rank] }

// An entry is what a rank tells the census: a hash that names its domain, and then its CPUs as a bit mask.
const domainSize = 8

func ownEntry() string { return string(append(OwnDomain(), ownCPUs().Bytes()...)) }

// OwnDomain is equal for processes that can hand each other shared memory: that takes one kernel, one user, and one space of abstract sockets.
func OwnDomain() []byte {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	users, _ := os.ReadFile("/proc/self/uid_map") // two containers may each call another user root
	hash := fnv.New64a()
	fmt.Fprintln(hash, boot, namespace, users, os.Geteuid())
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

// A Tally gathers the entries of one host's ranks, in any order.
type Tally struct {
	ranks   []int // ascending
	masks   []big.Int
	domains []string
}

// NewTally returns the tally of a host with these ranks, in ascending order.
func NewTally(ranks []int) *Tally { return &Tally{ranks: ranks, masks: make([]big.Int, len(ranks))} }

// Add takes a rank's entry, and notes its domain in domains unless that is 0.
func (t *Tally) Add(rank int, entry string, domains map[int]int) error {
	if len(entry) < domainSize {
		return errGarbled
	}
	index, _ := slices.BinarySearch(t.ranks, rank)
	t.masks[index].SetBytes([]byte(entry[domainSize:]))
	if !slices.Contains(t.domains, entry[:domainSize]) {
		t.domains = append(t.domains, entry[:domainSize])
	}
	if number := slices.Index(t.domains, entry[:domainSize]); number > 0 {
		domains[rank] = number
	}
	return nil
}

// Census returns the findings so far.
func (t *Tally) Census(domains map[int]int) Census {
	c, all := Census{domains: domains}, new(big.Int)
	for i := range t.masks {
		all.Or(all, &t.masks[i])
	}
	for _, word := range all.Bits() {
		c.cores += bits.OnesCount(uint(word))
	}
	for i := range t.masks {
		cpu := int(t.masks[i].TrailingZeroBits())
		if t.masks[i].Sign() == 0 || len(t.masks) > 1 && t.masks[i].Cmp(all) == 0 {
			cpu = -1
		}
		c.cpus = append(c.cpus, cpu)
	}
	return c
}

// Encode returns the census as it travels.
func (c Census) Encode() []byte {
	numbers := append([]int{c.cores, len(c.cpus)}, c.cpus...)
	for rank, domain := range c.domains {
		numbers = append(numbers, rank, domain)
	}
	var b []byte
	for _, n := range numbers {
		b = binary.AppendVarint(b, int64(n))
	}
	return b
}

func decodeCensus(text string) (Census, error) {
	var numbers []int
	for rest := strings.NewReader(text); rest.Len() > 0; {
		n, _ := binary.ReadVarint(rest)
		numbers = append(numbers, int(n))
	}
	if len(numbers) < 2 || uint(numbers[1]) > uint(len(numbers)-2) {
		return Census{}, errGarbled
	}
	c := Census{cores: numbers[0], cpus: numbers[2:][:numbers[1]], domains: map[int]int{}}
	for pairs := numbers[2:][numbers[1]:]; len(pairs) >= 2; pairs = pairs[2:] {
		c.domains[pairs[0]] = pairs[1]
	}
	return c, nil
}

var errGarbled = errors.New("the launcher has garbled what a rank published")
