package rma

import (
	"cmp"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAccumulatesWaitOnlyForTheirNeighbours(t *testing.T) {
	for _, window := range []*target{{size: 1 << 20}, {size: 1000}, {}} {
		size := cmp.Or(window.size, 256<<10)
		low, high, all := window.stripesOf(span{0, 8}), window.stripesOf(span{size - 8, size}), window.stripesOf(span{0, size})
		if low&high != 0 || all&low == 0 || all&high == 0 {
			t.Errorf("in %d bytes, the ends have the stripes %x and %x, and all %x", size, low, high, all)
		}
		var locks stripeLocks
		locks.lock(low)
		locks.lock(high) // which would wait for ever under one lock
	}
}

func TestStripesExcludeEachOther(t *testing.T) {
	const workers, rounds, cells = 4, 2000, 200
	var locks stripeLocks
	var counts [cells]int
	var added atomic.Int64
	var group sync.WaitGroup
	window := &target{size: 8 * cells}
	for worker := range workers {
		group.Go(func() {
			for i := range rounds {
				from := (i*7 + worker) % cells
				to := min(cells, from+1+i%90)
				held := window.stripesOf(span{8 * from, 8 * to})
				locks.lock(held)
				for cell := from; cell < to; cell++ {
					counts[cell]++
				}
				locks.unlock(held)
				added.Add(int64(to - from))
			}
		})
	}
	group.Wait()
	for _, count := range counts {
		added.Add(-int64(count))
	}
	if added.Load() != 0 {
		t.Errorf("%d additions were lost", added.Load())
	}
}
