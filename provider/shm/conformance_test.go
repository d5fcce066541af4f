package shm

import (
	"sync"
	"testing"

	"mpigo/provider"
	"mpigo/provider/providertest"
	"mpigo/runtime/shmem"
	"mpigo/runtime/tool"
)

func TestConformance(t *testing.T) {
	t.Run("a core each", func(t *testing.T) { providertest.Run(t, opener(func(int) bool { return false })) })
	t.Run("rings of two sizes", func(t *testing.T) { providertest.Run(t, opener(func(rank int) bool { return rank%2 == 1 })) })
}

func opener(crowded func(rank int) bool) providertest.Opener {
	settings, _ := tool.Read(nil)
	return func(t *testing.T, ranks int) (providers []provider.Provider) {
		invitation, err := shmem.Invite(ranks)
		if err != nil {
			t.Fatal(err)
		}
		hosts, errs, peers := make([]*shmem.Host, ranks), make([]error, ranks), []int{0}
		var joining sync.WaitGroup
		for rank := 1; rank < ranks; rank++ {
			peers = append(peers, rank)
			joining.Go(func() { hosts[rank], errs[rank] = shmem.Join(invitation.Ticket(), rank, ranks) })
		}
		hosts[0], errs[0] = invitation.Serve()
		joining.Wait()
		for rank, host := range hosts {
			if errs[rank] != nil {
				t.Fatal(errs[rank])
			}
			providers = append(providers, New(host, peers, settings, crowded(rank)))
		}
		return providers
	}
}
