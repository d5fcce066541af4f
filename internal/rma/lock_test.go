package rma

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestLockTakesTurns(t *testing.T) {
	var l windowLock
	reader, first, second := l.claim(LockShared), l.claim(LockExclusive), l.claim(LockExclusive)
	if !reader.granted() || first.granted() || second.granted() {
		t.Fatal("the reader should hold the lock alone")
	}
	late := l.claim(LockShared)
	late.since = time.Now().Add(time.Hour)
	if late.granted() || l.tryShared() {
		t.Fatal("a reader overtook a waiting writer")
	}
	if !l.release(LockShared) || second.granted() || !first.granted() || late.granted() {
		t.Fatal("the first writer should follow, and be woken")
	}
	if !l.release(LockExclusive) || second.granted() || !late.granted() {
		t.Fatal("the waiting reader should go between the writers, and be woken")
	}
	if !l.release(LockShared) || !second.granted() || l.release(LockExclusive) {
		t.Fatal("the second writer should be the last")
	}
}

func TestImpatientReaderPassesOnlyAWaitingWriter(t *testing.T) {
	var l windowLock
	l.claim(LockShared)
	writer := l.claim(LockExclusive)
	writer.granted()
	reader := l.claim(LockShared)
	reader.since = reader.since.Add(-2 * patience)
	if !reader.granted() {
		t.Fatal("no conflicting lock is held, yet the reader still waits")
	}
	l.release(LockShared)
	if writer.granted() {
		t.Fatal("the writer ignored the reader that passed it")
	}
	l.release(LockShared)
	if !writer.granted() {
		t.Fatal("the writer should hold the lock now")
	}
	reader = l.claim(LockShared)
	reader.since = reader.since.Add(-2 * patience)
	if reader.granted() {
		t.Fatal("a reader got in beside a writer")
	}
}

// The race detector sees any overlap with a writer.
func TestLockExcludes(t *testing.T) {
	const threads, rounds = 6, 300
	var l windowLock
	var all sync.WaitGroup
	var a, b int
	for thread := range threads {
		all.Go(func() {
			for round := range rounds {
				kind := []LockType{LockExclusive, LockShared, LockShared}[(thread+round)%3]
				for c := l.claim(kind); !c.granted(); {
					runtime.Gosched()
				}
				if a != b {
					t.Error("a writer is inside")
				}
				if kind == LockExclusive {
					a++
					runtime.Gosched()
					b++
				}
				l.release(kind)
			}
		})
	}
	all.Wait()
	if a != threads*rounds/3 {
		t.Errorf("%d writes, want %d", a, threads*rounds/3)
	}
}
