package network

import (
	"fmt"
	"slices"

	"mpigo/internal/boot"
	"mpigo/provider"
	"mpigo/provider/tcp"
)

const cardKey = "card"

// openNetworks opens the chosen networks as far as a stage needs, and publishes their addresses.
// TCP is opened even beside a fabric: it carries the calls of other jobs, of ranks that lack the fabric, and probes.
func (n *Network) openNetworks(stage boot.Stage) error {
	networked := !n.choice.shm || severalHosts(n.Place.Hosts) || n.hasContainers()
	if networked && len(n.choice.networks) == 0 {
		return fmt.Errorf("%s: shared memory cannot join the job's hosts or containers; add tcp or ofi, as in MPIGO_PROVIDER=shm,tcp", n.choice.why)
	}
	if err := n.openStream(); err != nil {
		return err
	}
	if err := n.listen(stage); err != nil {
		return err
	}
	if err := n.config.Job.Put(cardKey, string(n.stream.Card().Append(nil))); err != nil {
		return err
	}
	if n.stage < boot.Listening && len(n.choice.networks) > 0 && n.choice.networks[0] == "ofi" {
		if err := n.offerFabric(networked); err != nil {
			return err
		}
	}
	n.stage = stage
	n.listStream()
	return nil
}

// listen opens a network port only if other hosts have to reach this job.
func (n *Network) listen(stage boot.Stage) error {
	switch {
	case stage == boot.Exposed:
		return n.stream.ListenOnNetwork()
	case slices.Contains(n.choice.networks, "tcp"):
		return n.stream.ListenOnLoopback()
	}
	return n.stream.ListenLocally()
}

func (n *Network) openStream() (err error) {
	if n.stream == nil {
		n.cards = map[int]tcp.Card{}
		id := tcp.ID{Job: n.identity.job, Rank: uint32(n.Place.Rank)}
		n.stream, err = tcp.New(tcp.Config{ID: id, Secret: n.identity.secret, Directory: n, Settings: n.config.Settings})
	}
	return err
}

func (n *Network) listStream() {
	if !slices.Contains(n.providers, provider.Provider(n.stream)) {
		n.providers = append(n.providers, n.stream)
	}
}

// Networked reports whether this rank has published addresses to its job.
func (n *Network) Networked() bool { return !n.joining && n.stage >= boot.Listening }

// Expose opens a network port, after ListenForOtherJobs.
func (n *Network) Expose() error { return n.stream.ListenOnNetwork() }

// Card says how to reach a peer through a stream.
func (n *Network) Card(peer int) (tcp.Card, error) {
	switch card, fetched := n.cards[peer]; {
	case fetched:
		return card, nil
	case n.IsForeign(peer):
		return n.foreignPeer(peer).card, nil
	case peer == n.Place.Rank && n.stream != nil:
		return n.stream.Card(), nil
	case n.stage < boot.Listening:
		return tcp.LocalCard(n.ID(peer), n.identity.secret), nil
	}
	text, err := n.config.Job.Get(peer, cardKey)
	if err != nil && n.leastStage() < boot.Listening && n.HostRank(peer) >= 0 {
		return tcp.LocalCard(n.ID(peer), n.identity.secret), nil // it has met no rank of another container
	}
	if err != nil {
		return tcp.Card{}, err
	}
	card, _, err := tcp.CutCard([]byte(text))
	if err == nil {
		card.Listening = true // a rank listens before it publishes its card
		n.cards[peer] = card
	}
	return card, err
}
