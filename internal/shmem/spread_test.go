package shmem

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestHomesFollowTheAllowedCPUs(t *testing.T) {
	var set unix.CPUSet
	want := []int{1, 4, 70}
	for _, cpu := range want {
		set.Set(cpu)
	}
	for n, cpu := range want {
		if got := nthCPU(&set, n); got != cpu {
			t.Errorf("home %d is CPU %d, want %d", n, got, cpu)
		}
	}
}

func TestRanksThatAreBoundOrUnderAQuotaAreNotSpread(t *testing.T) {
	first, second := twoRanks(t)
	defer second.Close()
	for _, cpus := range []int{runtime.NumCPU() - 1, runtime.NumCPU() + 1} {
		if first.NewSpreader(cpus) != nil {
			t.Errorf("a rank with %d CPUs is spread over %d", runtime.NumCPU(), cpus)
		}
	}
}

func TestOneSleeperIsSeenByAll(t *testing.T) {
	first, second := twoRanks(t)
	defer second.Close()
	second.Arm()
	if first.allAwake() {
		t.Error("all are awake though one sleeps")
	}
	second.Disarm(false)
	if !first.allAwake() {
		t.Error("not all are awake though none sleeps")
	}
}

func TestMovingKeepsTheAffinity(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.CPUSet
	unix.SchedGetaffinity(0, &before)
	for n := range before.Count() {
		moveTo(nthCPU(&before, n))
		unix.SchedGetaffinity(0, &after)
		if after != before {
			t.Fatalf("after a move the thread may use %d CPUs, not %d", after.Count(), before.Count())
		}
	}
}
