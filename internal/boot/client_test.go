package boot

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
)

// Slurm gives a block of the mapping to each node that is filled unlike the one before.
func TestAMappingLongerThanALine(t *testing.T) {
	var hosts []int
	for host := range 1000 {
		hosts = append(hosts, slices.Repeat([]int{host}, 1+host%2)...)
	}
	mapping := pmi.FormatMapping(hosts)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil || len(mapping) < 2*pmi.MaxLine {
		t.Fatal(len(mapping), err)
	}
	defer unix.Close(pair[0])
	go func() {
		launcher := os.NewFile(uintptr(pair[1]), "launcher")
		for requests := bufio.NewScanner(launcher); requests.Scan(); {
			if pmi.Parse(requests.Text())["key"] == pmi.MappingKey {
				fmt.Fprintln(launcher, "cmd=get_result rc=0 value="+mapping)
			} else {
				fmt.Fprintln(launcher, "cmd=result rc=0")
			}
		}
	}()
	job, err := joinByDescriptor([]string{fmt.Sprint("PMI_FD=", pair[0]), "PMI_RANK=3", fmt.Sprint("PMI_SIZE=", len(hosts))})
	if err != nil || !slices.Equal(job.Place().Hosts, hosts) {
		t.Errorf("the hosts are not the mapping's: %v", err)
	}
}
