package check

import (
	"mpigo/internal/check/finding"
	"mpigo/internal/engine"
)

// Benchmarks and tests often receive many messages into one buffer whose contents they do not care about.
// So where a receive or a get has the very bytes of another operation, that is an error only if their data differs.

// mostCompared bounds the claims that a new one is compared with, among those that lie between its ends.
const mostCompared = 64

// A rivalry is two claims on the same bytes, of which the data of one or both has yet to come.
type rivalry struct {
	parts   []part
	digests []uint64
}

func (c *Checker) findOverlap(k *claim, among Use) {
	compared := 0
	for other := range c.claims[among].Overlapping(k.footprint.Span) {
		if _, found := k.footprint.Common(&other.footprint); found {
			c.overlap(k, other)
			return
		}
		compared++
		if compared == mostCompared {
			return
		}
	}
}

func (c *Checker) overlap(k, other *claim) {
	k.spoiled, other.spoiled = true, true
	parts := []part{
		c.own(k.caller, "%v %d bytes at %#x", k.use, k.Size(), k.footprint.Low),
		c.own(other.caller, "%v %d bytes at %#x, and is not complete", other.use, other.Size(), other.footprint.Low),
	}
	if k.use != receives || other.use == Writes || k.footprint.Span != other.footprint.Span || k.Size() != other.Size() {
		common, _ := k.footprint.Common(&other.footprint)
		c.report(finding.BufferOverlap, say("two buffers that are in use at once have %d bytes at %#x in common", common.High-common.Low, common.Low), parts...)
		return
	}
	r := &rivalry{parts: parts}
	k.rivalries = append(k.rivalries, r)
	if other.use == Reads || other.filled {
		r.digests = append(r.digests, other.digest())
	} else {
		other.rivalries = append(other.rivalries, r)
	}
}

func (k *claim) digest() (sum uint64) {
	engine.Try(func() { sum = checksum(k.Buffer, min(k.Size(), mostSealedForWriting)) })
	return sum
}

// fill is called when the data of a receive or a get is in its buffer. It takes a nil claim.
func (c *Checker) fill(k *claim) {
	if k == nil || k.node == nil {
		return
	}
	k.filled = true
	for _, r := range k.rivalries {
		r.digests = append(r.digests, k.digest())
		switch {
		case len(r.digests) < 2:
		case r.digests[0] == r.digests[1]:
			c.report(finding.Habit, say("two operations use one buffer at once; their data is the same this time"), r.parts...)
		default:
			c.report(finding.BufferOverlap, say("two operations use one buffer at once, and one overwrites the other's data"), r.parts...)
		}
	}
	k.rivalries = nil
}
