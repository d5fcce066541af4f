package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUnexpectedMessagesMatchInOrderOfArrival(t *testing.T) {
	var u unexpectedMessages
	var model []*Message
	random, peer := rand.New(rand.NewPCG(1, 2)), new(Peer)
	for step := range 50000 {
		k := key{uint64(random.IntN(2)), random.Int32N(4), random.Int32N(4)}
		if filling := step/500%2 == 0; random.IntN(10) < 2 || filling && random.IntN(2) == 0 {
			model = append(model, u.add(peer, &header{key: k}, 0, 0))
			continue
		}
		k = k.as(pattern(random.IntN(int(patterns))))
		i, got := slices.IndexFunc(model, func(m *Message) bool { return k.accepts(m.Envelope.key()) }), u.find(k)
		if i < 0 && got != nil || i >= 0 && got != model[i] {
			t.Fatalf("at step %d, %v found %v and not message %d", step, k, got, i)
		}
		if got != nil {
			u.remove(got)
			u.recycle(got)
			model = slices.Delete(model, i, i+1)
		}
	}
}

func TestEveryPatternIsFiledOnceItWouldSearch(t *testing.T) {
	for p := range patterns {
		var u unexpectedMessages
		for range searchedMessages {
			u.add(new(Peer), &header{key: key{context: 1}}, 0, 0)
		}
		wanted := u.add(new(Peer), &header{key: key{2, 3, 4}}, 0, 0)
		if u.find(key{2, 3, 4}.as(p)) != wanted || u.filed != 1<<p {
			t.Errorf("pattern %d: the patterns %b are filed", p, u.filed)
		}
	}
}
