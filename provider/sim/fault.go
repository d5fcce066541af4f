package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"mpigo/provider"
)

// A Fault strikes at one frame of one rank. That frame and all later ones between the two sides are dropped,
// and each side is told of the loss once it has taken the earlier ones.
type Fault struct {
	Kind  FaultKind
	Rank  int
	Frame int // counted from 1, after Endpoint.StartFaultCountdown
}

// A FaultKind says who is cut off from whom.
type FaultKind int

const (
	NoFault     FaultKind = iota
	LostRank              // the rank, from all others
	FailedWrite           // the rank, from the one that the frame was for
)

// DrawFault returns the fault for a seed, at one of a rank's first frames.
func DrawFault(seed uint64, ranks, frames int) Fault {
	random := rand.New(rand.NewPCG(seed, 0))
	return Fault{LostRank + FaultKind(random.IntN(2)), random.IntN(ranks), 1 + random.IntN(frames)}
}

// StartFaultCountdown starts the count of frames towards the network's fault, if that is this rank's.
func (e *Endpoint) StartFaultCountdown() {
	options := &e.network.options
	for _, fault := range append([]Fault{options.Fault}, options.MoreFaults...) {
		if fault.Kind != NoFault && fault.Rank == e.rank {
			e.fault, e.framesToFault = fault.Kind, fault.Frame
		}
	}
}

// InjectFaultNow brings on the fault of a rank that is to be lost and has not sent so many frames. It reports whether that was so.
func (e *Endpoint) InjectFaultNow() (wasToCome bool) {
	wasToCome = e.framesToFault > 0 && e.fault == LostRank
	if wasToCome {
		e.framesToFault = 1
		e.countTowardsFault(nil)
	}
	return wasToCome
}

func (e *Endpoint) countTowardsFault(to *Endpoint) {
	e.framesToFault--
	if e.framesToFault > 0 {
		return
	}
	for _, other := range e.network.endpoints {
		if other == to || other != e && e.fault == LostRank {
			e.cutOff(other.rank)
			other.cutOff(e.rank)
		}
	}
}

func (e *Endpoint) cutOff(peer int) {
	e.mu.Lock()
	e.cut[peer], e.losses = true, append(e.losses, peer)
	e.mu.Unlock()
	e.Wake()
}

// takeLoss returns a loss whose peer has no frames left here, or nil. The lock is held.
func (e *Endpoint) takeLoss() error {
	for i, peer := range e.losses {
		if !slices.ContainsFunc(e.loaded, func(l *link) bool { return l.from.rank == peer }) {
			e.losses = slices.Delete(e.losses, i, i+1)
			return &provider.Loss{Peer: peer, Cause: fmt.Errorf("rank %d is cut off from rank %d", peer, e.rank)}
		}
	}
	return nil
}
