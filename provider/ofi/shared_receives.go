package ofi

import (
	"os"

	"mpigo/provider"
)

const (
	sharingVariable = "FI_OFI_RXM_USE_SRX" // read anew for each endpoint
	// A shared queue pins 70 MiB as it opens. Under a lower limit than this, it would leave too little for messages.
	leastLockedForSharing = 256 << 20
)

// openSharingReceives gives verbs one receive queue for all connections, where the adapter and ulimit -l allow.
// Memory then does not grow with the peers, and a peer that hangs up crashes nobody; see provider.CrashesOnHangUp.
func openSharingReceives(l *library, o offering, config provider.FabricConfig) (*Provider, error) {
	_, chosen := os.LookupEnv(sharingVariable)
	if o.provider != "verbs;ofi_rxm" || chosen || lockedLimit() < leastLockedForSharing {
		return newProvider(l, o, config)
	}
	shared := o
	shared.sharedReceives = true
	undo := setVariables(map[string]string{sharingVariable: "1"})
	p, err := newProvider(l, shared, config)
	undo()
	if err == nil {
		return p, nil
	}
	provider.NewLog(config.Settings, config.Rank, "ofi").Printf(provider.Info, "no shared receive queue: %v", err)
	return newProvider(l, o, config)
}
