package shm

import (
	"crypto/rand"
	"testing"

	"mpigo/internal/shmem"
	"mpigo/internal/tool"
	"mpigo/provider"
	"mpigo/provider/providertest"
)

func TestConformance(t *testing.T) {
	t.Run("a core each", func(t *testing.T) { providertest.Run(t, opener(func(int) bool { return false })) })
	t.Run("rings of two sizes", func(t *testing.T) { providertest.Run(t, opener(func(rank int) bool { return rank%2 == 1 })) })
}

func opener(crowded func(rank int) bool) providertest.Opener {
	settings, _ := tool.Read(nil)
	return func(t *testing.T, ranks int) (providers []provider.Provider) {
		key, peers := shmem.Key{Name: "mpigo-" + rand.Text(), Secret: "secret"}, make([]int, ranks)
		for rank := range peers {
			peers[rank] = rank
		}
		for rank := range ranks {
			host, err := shmem.Enter(key, rank, ranks, false)
			if err != nil {
				t.Fatal(err)
			}
			providers = append(providers, New(host, peers, settings, crowded(rank)))
		}
		return providers
	}
}
