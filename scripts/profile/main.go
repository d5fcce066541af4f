// Profile turns what perf has sampled in libmpi.so into the profile that guides the compiler's inlining.
// Go's own profiler cannot serve: the library leaves SIGPROF to the program.
// The script beside it, record, runs it.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: profile LIBRARY < output of perf script")
	}
	library := os.Args[1]
	samples, err := readSamples(os.Stdin, filepath.Base(library))
	if err != nil {
		log.Fatal(err)
	}
	p, err := build(library, samples)
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Write(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// A stack is the address of a sample and that of the call that led there. The compiler looks no further.
type stack [2]uint64

// readSamples counts the stacks that lie wholly in the library.
func readSamples(perf io.Reader, library string) (map[stack]int64, error) {
	samples, lines := map[stack]int64{}, bufio.NewScanner(perf)
	var addresses []uint64
	for lines.Scan() {
		var address uint64
		var object string
		if _, err := fmt.Sscanf(lines.Text(), "%x %s", &address, &object); err != nil {
			addresses = nil // a blank line ends a sample
		} else if strings.HasSuffix(object, library+")") {
			addresses = append(addresses, address)
		}
		if len(addresses) == 2 {
			samples[stack{addresses[0], addresses[1] - 1}]++
		}
	}
	return samples, lines.Err()
}

func build(library string, samples map[stack]int64) (*profile.Profile, error) {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	locations := map[uint64]*profile.Location{}
	for s, count := range samples {
		sample := &profile.Sample{Value: []int64{count}}
		for _, address := range s {
			if locations[address] == nil {
				locations[address] = &profile.Location{ID: uint64(len(locations) + 1), Address: address}
				p.Location = append(p.Location, locations[address])
			}
			sample.Location = append(sample.Location, locations[address])
		}
		p.Sample = append(p.Sample, sample)
	}
	if err := symbolize(p, library); err != nil {
		return nil, err
	}
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool { return s.Location[0].Line == nil || s.Location[1].Line == nil })
	return p.Compact(), nil
}
