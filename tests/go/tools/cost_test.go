package tools

import (
	"strconv"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// BenchmarkTracing compares one program with and without a trace. Run it with -benchtime 1x.
func BenchmarkTracing(b *testing.B) {
	const eventsARound = 6
	program := job.Compile(b, "tests/c/tools/trace_cost.c")
	measure := func(env ...string) float64 {
		nanoseconds, err := strconv.ParseFloat(strings.TrimSpace(job.Mpiexec(1, program).With(env...).Succeed(b).Stdout), 64)
		if err != nil {
			b.Fatal(err)
		}
		return nanoseconds
	}
	for b.Loop() {
		off, on := measure(), measure("MPIGO_TRACE=cost.json", "MPIGO_TRACE_LIMIT=256M")
		b.ReportMetric(off, "ns/untraced-round")
		b.ReportMetric((on-off)/eventsARound, "ns/event")
	}
}
