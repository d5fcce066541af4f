package info

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeysKeepTheirOrderAndValues(t *testing.T) {
	random, i := rand.New(rand.NewPCG(1, 2)), New()
	var want []string
	for range 5000 {
		key := fmt.Sprint(random.IntN(70))
		if at := slices.Index(want, key); at >= 0 {
			if value, _ := i.Get(key); value != "of "+key || i.Delete(key) != nil {
				t.Fatalf("key %s has the value %q, or cannot be deleted", key, value)
			}
			want = slices.Delete(want, at, at+1)
		} else {
			i.Set(key, "of "+key)
			want = append(want, key)
		}
		if got := i.Keys(); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
