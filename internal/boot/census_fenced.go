package boot

import (
	"maps"
	"slices"
)

// A FencedCensus takes a census under a launcher that only keeps values.
//
// Its steps are StartCensus, a fence, Count, a fence and Read. If the launcher had several hosts, Collect, a fence and
// Conclude follow. A rank makes a fixed number of requests, a host's first one for each rank there, and rank 0 one for each host.
type FencedCensus struct {
	// Census is right for this host after Read, and for all hosts after Conclude.
	Census

	job   Job
	place Place
	ranks []int // of this host
}

const (
	entryKey   = "census"
	hostKey    = "census-host"
	domainsKey = "census-circles"
)

// StartCensus publishes this rank's entry.
func StartCensus(job Job) (*FencedCensus, error) {
	c := &FencedCensus{job: job, place: job.Place(), ranks: job.Place().Neighbours()}
	if c.isFirstOnHost() {
		return c, nil
	}
	return c, job.Put(entryKey, ownEntry())
}

func (c *FencedCensus) isFirstOnHost() bool { return c.ranks[0] == c.place.Rank }
func (c *FencedCensus) severalHosts() bool  { return len(c.ranks) < c.place.Size }

// Count has the first rank of each host publish the findings there.
func (c *FencedCensus) Count() (err error) {
	if !c.isFirstOnHost() {
		return nil
	}
	tally, domains, entry := NewTally(c.ranks), map[int]int{}, ownEntry()
	for _, rank := range c.ranks {
		if rank != c.place.Rank {
			entry, err = c.job.Get(rank, entryKey)
		}
		if err == nil {
			err = tally.Add(rank, entry, domains)
		}
		if err != nil {
			return err
		}
	}
	c.Census = tally.Census(domains)
	if len(c.ranks) == 1 {
		return nil
	}
	return c.job.Put(hostKey, string(c.Encode()))
}

// Read has the other ranks fetch them.
func (c *FencedCensus) Read() (err error) {
	if !c.isFirstOnHost() {
		c.Census, err = c.fetch(c.ranks[0], hostKey)
	}
	return err
}

// Collect has rank 0 publish the domains of all hosts.
func (c *FencedCensus) Collect() error {
	if c.place.Rank != 0 || !c.severalHosts() {
		return nil
	}
	for _, first := range firstsOfSharedHosts(c.place.Hosts) {
		if err := c.addDomains(first, hostKey); err != nil {
			return err
		}
	}
	return c.job.Put(domainsKey, string(Census{domains: c.domains}.Encode()))
}

// Conclude has all ranks fetch them.
func (c *FencedCensus) Conclude() error {
	if !c.severalHosts() {
		return nil
	}
	return c.addDomains(0, domainsKey)
}

func (c *FencedCensus) addDomains(rank int, key string) error {
	theirs, err := c.fetch(rank, key)
	maps.Copy(c.domains, theirs.domains)
	return err
}

func (c *FencedCensus) fetch(rank int, key string) (Census, error) {
	text, err := c.job.Get(rank, key)
	if err != nil {
		return Census{}, err
	}
	return decodeCensus(text)
}

func firstsOfSharedHosts(hosts []int) []int {
	first, shared := map[int]int{}, map[int]bool{}
	for rank, host := range hosts {
		if before, seen := first[host]; seen {
			shared[before] = true
		} else {
			first[host] = rank
		}
	}
	return slices.Sorted(maps.Keys(shared))
}
