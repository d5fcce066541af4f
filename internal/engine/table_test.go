package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The model is the standard's: a list in order of posting, searched from the front.
func TestPostedReceivesMatchAsAListWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var posted postedReceives
	var model []*Request
	for step := range 50000 {
		v := Envelope{Context: random.Uint64N(3), Source: random.Int32N(9), Tag: random.Int32N(9)}
		switch choice := random.IntN(10); {
		case choice < 5 && len(model) < 300:
			if random.IntN(8) == 0 {
				v.Source = AnySource
			}
			if random.IntN(8) == 0 {
				v.Tag = AnyTag
			}
			model = append(model, &Request{Envelope: v})
			posted.add(model[len(model)-1])
		case choice == 5 && len(model) > 0:
			i := random.IntN(len(model))
			posted.remove(model[i])
			model = slices.Delete(model, i, i+1)
		default:
			var want *Request
			if i := slices.IndexFunc(model, func(r *Request) bool { return r.Envelope.key().accepts(v.key()) }); i >= 0 {
				want, model = model[i], slices.Delete(slices.Clone(model), i, i+1)
			}
			if got := posted.take(v.key()); got != want {
				t.Fatalf("step %d: %+v matched %p, not %p", step, v, got, want)
			}
		}
	}
	if left := len(slices.Collect(posted.all)); left != len(model) {
		t.Errorf("%d receives are left, not %d", left, len(model))
	}
}
