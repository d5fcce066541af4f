package rma

import (
	"math/rand/v2"
	"testing"
)

func TestSpanSetCoversWhatWasAdded(t *testing.T) {
	var set spanSet
	random, cells := rand.New(rand.NewPCG(1, 2)), make([]bool, 3000)
	for step := range 30000 {
		i := random.IntN(len(cells) - 2)
		cell := span{8 * i, 8*i + 8}
		if cells[i] && step%3 == 0 {
			set, cells[i] = set.without(cell), false
		} else if !cells[i] {
			set, cells[i] = set.with(cell), true
		}
		if got, want := set.covers(span{8*i + 3, 8*i + 17}), cells[i] && cells[i+1] && cells[i+2]; got != want {
			t.Fatalf("at step %d, the three cells from %d are covered: %t", step, i, got)
		}
	}
	if len(set) < 4 {
		t.Errorf("there are only %d runs", len(set))
	}
}
