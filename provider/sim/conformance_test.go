package sim

import (
	"testing"

	"mpigo/provider"
	"mpigo/provider/providertest"
)

func TestConformance(t *testing.T) {
	providertest.Run(t, func(_ *testing.T, ranks int) (providers []provider.Provider) {
		network := NewNetwork(ranks, Options{Seed: 1, MaxDelay: 3})
		for rank := range ranks {
			providers = append(providers, network.Endpoint(rank))
		}
		return providers
	})
}
