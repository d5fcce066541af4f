//go:build profile

package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

// Built with this tag, as scripts/bench/train builds it, each rank writes a CPU profile of its
// first seconds into its working folder.
func init() {
	const length, samplesPerSecond = 3 * time.Second, 1000
	file, err := os.Create(fmt.Sprintf("rank-%d.pprof", os.Getpid()))
	if err != nil {
		panic(err)
	}
	runtime.SetCPUProfileRate(samplesPerSecond) // pprof then warns that it cannot set its own
	if err := pprof.StartCPUProfile(file); err != nil {
		panic(err)
	}
	time.AfterFunc(length, pprof.StopCPUProfile)
}
