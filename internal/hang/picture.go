// Package hang shows what the ranks of a job wait for, and finds out when none can ever proceed.
//
// A rank that has waited a while describes itself as a Rank. It leaves that on its Page, where
// mpigo stat and mpiexec read it without its help, and gives it to its Detector, which agrees with
// those of the other ranks on whether the job is in a deadlock. Report puts Ranks into words.
package hang

import (
	"strings"

	"mpigo/internal/symbol"
)

// Any is a wildcard peer or tag, or one that a wait does not have.
const Any = -1

// A Rank is the state of one process. All ranks in it are those of its job's MPI_COMM_WORLD.
type Rank struct {
	Job        string
	Rank, Size int
	Phase      Phase
	Calls      []Call    // one for each thread that waits
	Unreceived []Message // some of the messages that have no receive, the nearest misses first
	Latest     Place     // of the last call, if none waits
	Stopped    bool      // by a signal or a debugger
}

// A Phase says how far a rank is in its use of MPI.
type Phase int

// The phases.
const (
	Working Phase = iota
	Finalized
)

// A Place is where a program made a call.
type Place struct {
	Address uint64 // of C code, in its own process, until Locate makes it a Site
	Site    symbol.Site
	Source  symbol.Source // known from the start for Go code
}

// A Call is one that a thread waits in.
type Call struct {
	Procedure string
	Place     Place
	Since     int // Unix time, on a page
	Seconds   int // for which it has waited, once read from there
	Wants     []Want
	More      int // how many wants are left out
}

// A Want is something that a call waits for.
type Want struct {
	Verb string // such as "receive from"; "" for a step of a collective
	Message
}

// A Message is an envelope as users know it.
type Message struct {
	Peer       int // of another job if it is the job's size or more
	PeerInComm int // the number that the program has for it
	Tag        int
	Comm       string // "" if there is no envelope, but perhaps a peer
	Context    uint64
	Bytes      int    // if it has arrived
	Collective string // the call that it is part of, with what all ranks must agree on
}

// Miss counts the parts of the envelope in which a message differs from one that is wanted.
func (wanted Message) Miss(arrived Message) (differences int) {
	for _, differs := range [...]bool{
		wanted.Peer != Any && wanted.Peer != arrived.Peer, wanted.Tag != Any && wanted.Tag != arrived.Tag, wanted.Context != arrived.Context,
	} {
		if differs {
			differences++
		}
	}
	return differences
}

// Receives reports whether a message could satisfy the want.
func (w Want) Receives() bool { return w.Comm != "" && w.Verb != "" && !w.sends() }

func (w Want) sends() bool { return strings.HasPrefix(w.Verb, "send") }

// Miss returns how near a message comes to the nearest of the rank's receives; 1 is a near miss.
func (r *Rank) Miss(arrived Message) int {
	const far = 4
	nearest := far
	for _, call := range r.Calls {
		for _, want := range call.Wants {
			if want.Receives() {
				nearest = min(nearest, want.Miss(arrived))
			}
		}
	}
	return nearest
}

func (r *Rank) places() []*Place {
	places := []*Place{&r.Latest}
	for i := range r.Calls {
		places = append(places, &r.Calls[i].Place)
	}
	return places
}

// Locate turns the rank's addresses into sites, by the map of its process.
func (r *Rank) Locate(m symbol.Map) {
	for _, place := range r.places() {
		if place.Address != 0 {
			place.Site, place.Address = m.Site(place.Address-1), 0 // a return address is past its call
		}
	}
}

// Resolve looks up the source of every site of the ranks, once each.
func Resolve(ranks []Rank, resolve symbol.Resolver) {
	var sites []symbol.Site
	users := map[symbol.Site][]*Place{}
	for i := range ranks {
		for _, place := range ranks[i].places() {
			if place.Site.Path == "" {
				continue
			}
			if users[place.Site] == nil {
				sites = append(sites, place.Site)
			}
			users[place.Site] = append(users[place.Site], place)
		}
	}
	for i, source := range resolve(sites) {
		for _, place := range users[sites[i]] {
			place.Source = source
		}
	}
}
