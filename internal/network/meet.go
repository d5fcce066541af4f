package network

import (
	"slices"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/engine"
)

// After Begin, a rank may talk only to the ranks that it has met. Whoever meets a rank is met by that rank in the same MPI call.

// longestPause bounds the time between two questions to the launcher.
const longestPause = 100 * time.Millisecond

// Meet returns when these peers can be reached. Foreign peers among them have been met through their cards.
func (n *Network) Meet(peers []int32) error {
	if n.metAll {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(peers), func(peer int32) bool { return n.IsForeign(int(peer)) || int(peer) == n.Place.Rank })
	switch {
	case len(others) == 0:
		return nil
	case n.roster == nil:
		return n.AwaitOwnJoin()
	}
	if err := n.awaitStage(n.leastStage(), others); err != nil {
		return err
	}
	if err := n.updateCensus(); err != nil {
		return err
	}
	own := n.census.Domain(n.Place.Rank)
	outside := slices.DeleteFunc(slices.Clone(others), func(rank int32) bool { return n.census.Domain(int(rank)) == own })
	if len(outside) > 0 {
		if err := n.advance(boot.Exposed, false); err != nil {
			return err
		}
		n.addProvidersToEngine()
		if err := n.awaitStage(boot.Exposed, outside); err != nil {
			return err
		}
	}
	if len(others) < n.Place.Size-1 || n.metAll { // another thread may have been here meanwhile
		return nil
	}
	return n.noteAllMet()
}

// TryMeetAll reports whether all ranks of the job can be reached. It does not wait, and they need not call it too.
func (n *Network) TryMeetAll() bool {
	switch {
	case n.metAll:
	case n.roster == nil:
		n.adoptFencedJoin() // an error stays, for the call that needs the others
	case n.allReached(n.leastStage()) && n.updateCensus() == nil && n.allReached(n.stageOfAll()):
		if err := n.noteAllMet(); err != nil {
			n.config.Fatal(err)
		}
	}
	return n.metAll
}

func (n *Network) allReached(stage boot.Stage) bool {
	lacking, err := n.roster.Lacking(stage, n.AllRanks(), false)
	return err == nil && len(lacking) == 0
}

// AllRanks returns the peer numbers of the job.
func (n *Network) AllRanks() []int32 {
	ranks := make([]int32, n.Place.Size)
	for rank := range ranks {
		ranks[rank] = int32(rank)
	}
	return ranks
}

// AwaitOwnJoin returns when the process knows its job's identity, and may use its launcher.
func (n *Network) AwaitOwnJoin() (err error) {
	if n.joining {
		n.AwaitPeer("see all ranks start MPI", -1, 0, func() (done bool) {
			done, err = n.adoptFencedJoin()
			return done
		})
	}
	return err
}

func (n *Network) updateCensus() error {
	census, err := n.roster.Census()
	if err == nil {
		n.census = census
	}
	return err
}

// awaitStage asks the launcher ever more rarely.
func (n *Network) awaitStage(stage boot.Stage, ranks []int32) (err error) {
	began, next := time.Now(), time.Time{}
	n.AwaitPeer("see the group's members start MPI", -1, 0, func() bool {
		if len(ranks) > 0 && err == nil && time.Now().After(next) {
			ranks, err = n.roster.Lacking(stage, ranks, true)
			next = time.Now().Add(min(time.Since(began)/4, longestPause))
		}
		return len(ranks) == 0 || err != nil
	})
	return err
}

// AwaitPeer waits for something that a process outside the caller's communicator has to do. It ends when reached
// returns true or the time is up, and reports which. peer may be -1, and a limit of 0 means for ever.
func (n *Network) AwaitPeer(verb string, peer int, limit time.Duration, reached func() bool) (inTime bool) {
	need, start := engine.Need{Verb: verb}, time.Now()
	if peer >= 0 {
		need.Peer = n.Engine.Peer(peer)
	}
	n.meetings++
	defer func() { n.meetings-- }()
	n.Engine.Await(func() bool {
		inTime = reached()
		return inTime || limit > 0 && time.Since(start) > limit
	}, func() []engine.Need { return []engine.Need{need} })
	return inTime
}
