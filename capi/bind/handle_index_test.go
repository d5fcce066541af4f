package bind

import (
	"math/rand/v2"
	"testing"
)

func TestHandleIndexIsAMap(t *testing.T) {
	random, objects := rand.New(rand.NewPCG(1, 2)), make([]int, 300)
	index, model := newHandleIndex[int](), map[*int]word{}
	for step := range word(20000) {
		object := &objects[random.IntN(len(objects))]
		if random.IntN(2) == 0 {
			index.set(object, step)
			model[object] = step
		} else {
			index.delete(object)
			delete(model, object)
		}
		object = &objects[random.IntN(len(objects))]
		want, present := model[object]
		if got, known := index.find(object); got != want || known != present || index.used != len(model) {
			t.Fatalf("at step %d: found %d, %t among %d; want %d, %t among %d", step, got, known, index.used, want, present, len(model))
		}
	}
}
