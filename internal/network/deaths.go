package network

import (
	"errors"
	"fmt"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/mpierr"
	"mpigo/provider"
	"mpigo/provider/tcp"
)

// A deathFeed brings the launcher's word of deaths. It carries no frames: it is a provider so that every wait polls it and sleeps on it.
type deathFeed struct {
	network *Network
	watch   boot.DeathWatch
	epoch   time.Time
	next    time.Duration // since the epoch
}

// beginSurviving follows the opening of the first providers.
func (n *Network) beginSurviving() {
	if !n.survives || n.Engine.Survives() {
		return
	}
	if watch := boot.DeathWatchOf(n.config.Job); watch != nil {
		n.feed = &deathFeed{network: n, watch: watch, epoch: time.Now()}
		n.Engine.AddProvider(n.feed)
	}
	if n.feed != nil || n.Simulated() {
		n.Engine.Survive()
	}
}

func (f *deathFeed) Name() string { return "launcher" }
func (f *deathFeed) Arm() int     { return f.watch.Descriptor() }
func (f *deathFeed) Close() error { return nil }

func (f *deathFeed) Dial(int) (provider.Link, error) { return nil, errors.ErrUnsupported }

func (f *deathFeed) Disarm(readable bool) {
	if readable {
		f.next = 0
	}
}

func (f *deathFeed) Poll(provider.Sink) (busy bool, err error) {
	now := time.Since(f.epoch)
	if now < f.next {
		return false, nil
	}
	f.next = now + f.watch.Interval()
	return f.read(), nil
}

// read reports whether there was news.
func (f *deathFeed) read() bool {
	deaths := f.watch.Deaths()
	for _, d := range deaths {
		id := tcp.ID{Job: d.Job, Rank: uint32(d.Rank)}
		if d.Job == boot.OwnJob {
			id.Job = f.network.identity.job
		}
		f.network.noteDeath(id)
	}
	return len(deaths) > 0
}

// noteDeath also remembers a foreign peer that has not been met, since a group may yet name it.
func (n *Network) noteDeath(id tcp.ID) {
	n.dead[id] = true
	peer, met := n.numbers[id]
	switch {
	case id == n.ID(n.Place.Rank):
		n.config.Exit() // it has outlived the script that was the rank
	case id.Job == n.identity.job:
		n.Engine.NoteDeath(int(id.Rank), mpierr.ProcFailed.New("rank %d of MPI_COMM_WORLD has died", id.Rank))
	case met:
		n.Engine.NoteDeath(peer, mpierr.ProcFailed.New("rank %d of a connected job has died", id.Rank))
	}
}

// reportUnreachable leaves a peer that a provider has lost to the launcher, which alone may call it dead.
func (n *Network) reportUnreachable(peer int, cause error) {
	n.feed.read()
	if peer == provider.AnyPeer {
		if len(n.dead) == 0 {
			n.config.Fatal(cause)
		}
		return
	}
	id, s := n.ID(peer), n.foreignPeer(peer)
	switch {
	case n.dead[id] || s != nil && s.comms == 0:
	case n.feed.watch.ReportUnreachable(boot.Death{Job: id.Job, Rank: int(id.Rank)}):
	case s != nil:
		n.noteDeath(id)
	default:
		n.config.Fatal(fmt.Errorf("%w, and the launcher has not seen it die", cause))
	}
}
