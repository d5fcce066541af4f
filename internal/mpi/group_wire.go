package mpi

import (
	"encoding/binary"
	"slices"

	"mpigo/internal/mpierr"
	"mpigo/provider/tcp"
)

// A group passes between processes, whose numbers for a peer may differ, in one of two forms.
const (
	ranksForm = iota // within a job: each member's rank in it
	cardsForm        // each member's host number in its own job, and its card
)

// mixed reports whether a member belongs to another job than this process.
func (g *Group) mixed() bool {
	n := g.process.network
	return n.HasForeignPeers() && slices.ContainsFunc(g.peers, func(peer int32) bool { return n.IsForeign(int(peer)) })
}

// fingerprint returns bytes that name the members, and are the same in every process.
func (g *Group) fingerprint() []byte {
	names := make([]byte, 0, 12*g.Size())
	for _, peer := range g.peers {
		id := g.process.network.ID(int(peer))
		names = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(names, id.Job), id.Rank)
	}
	return names
}

// encodeGroup and decodeGroup are the only way in which a group passes between processes.
// abroad says that a process of another job may get it.
func encodeGroup(g *Group, abroad bool) ([]byte, error) {
	if !abroad && !g.mixed() {
		encoded := append(make([]byte, 0, 1+4*g.Size()), ranksForm)
		for _, peer := range g.peers {
			encoded = binary.LittleEndian.AppendUint32(encoded, uint32(peer))
		}
		return encoded, nil
	}
	n, encoded := g.process.network, []byte{cardsForm}
	for _, peer := range g.peers {
		card, err := n.Card(int(peer))
		if err != nil {
			return nil, mpierr.Other.New("%w", err)
		}
		encoded = card.Append(binary.LittleEndian.AppendUint32(encoded, uint32(n.HostInJob(int(peer)))))
	}
	return encoded, nil
}

var errMalformedGroup = mpierr.Group.New("another process sent a malformed group; do all run one version of mpigo?")

// decodeGroup returns a group of the same session as like, and readies the way to its members.
func decodeGroup(encoded []byte, like *Group) (*Group, error) {
	if len(encoded) == 0 {
		return nil, errMalformedGroup
	}
	var peers []int32
	p, form := like.process, encoded[0]
	for encoded = encoded[1:]; len(encoded) >= 4; {
		number := int(binary.LittleEndian.Uint32(encoded))
		encoded = encoded[4:]
		if form == ranksForm {
			if number >= p.place.Size {
				return nil, errMalformedGroup
			}
			peers = append(peers, int32(number))
			continue
		}
		card, rest, err := tcp.CutCard(encoded)
		if err != nil {
			return nil, errMalformedGroup
		}
		peer, err := p.network.MeetByCard(card)
		if err != nil {
			return nil, err
		}
		p.network.SetHostInJob(peer, number)
		peers, encoded = append(peers, int32(peer)), rest
	}
	return like.derive(peers), nil
}
