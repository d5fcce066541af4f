package check

import (
	"hash/maphash"

	"mpigo/internal/check/finding"
	"mpigo/internal/check/span"
	"mpigo/internal/datatype"
	"mpigo/internal/engine"
)

// A Use is what an operation does with a buffer.
type Use int

// The uses.
const (
	Reads Use = iota
	Writes
	receives // writes, at a moment that the checker sees
)

func (u Use) String() string { return [...]string{"reads", "writes", "writes"}[u] }

// A claim is a buffer that belongs to an operation for now.
type claim struct {
	usage
	footprint span.Footprint
	caller    *Caller
	node      *span.Node[*claim] // nil once it has ended

	// While sealed is above 0, nothing may change so many of the buffer's first bytes, which have this sum.
	sealed  int
	sum     uint64
	spoiled bool // a finding explains any change

	filled    bool
	rivalries []*rivalry
}

// mostSealedForWriting bounds the cost of a receive, whose buffer may be far longer than its message.
const mostSealedForWriting = 16 << 10

// claim takes a buffer for an operation, and reports those that have it already. It returns nil for one
// that is empty, or that overruns its memory and so would give further findings for the same mistake.
func (c *Checker) claim(u usage, caller *Caller) *claim {
	if u.Size() == 0 || !c.inspect(u, caller) {
		return nil
	}
	k := &claim{usage: u, footprint: footprintOf(u.Buffer), caller: caller}
	c.findOverlap(k, Writes)
	if u.use != Reads {
		c.findOverlap(k, Reads)
	}
	k.node = c.claims[min(u.use, Writes)].Insert(k.footprint.Span, k)
	return k
}

// claimAll claims buffers, and seals those that are read.
func (c *Checker) claimAll(uses []usage, caller *Caller) (claims []*claim) {
	for _, u := range uses {
		if k := c.claim(u, caller); k != nil {
			claims = append(claims, k)
		}
	}
	for _, k := range claims {
		if k.use == Reads {
			k.seal()
		}
	}
	return claims
}

// seal says that the buffer is to stay as it is now. Like the next two, it takes a nil claim.
func (k *claim) seal() {
	if k == nil || k.node == nil || k.spoiled {
		return
	}
	n := k.Size()
	if k.use != Reads {
		n = min(n, mostSealedForWriting)
	}
	k.sealed = 0
	if engine.Try(func() { k.sum = checksum(k.Buffer, n) }) == nil { // the library reports a bad buffer itself
		k.sealed = n
	}
}

// unseal reports a change since seal, together with the call at which that is seen.
func (c *Checker) unseal(k *claim, seen func() part) {
	if k == nil || k.sealed == 0 {
		return
	}
	sum, n := k.sum, k.sealed
	k.sealed = 0
	if k.spoiled {
		return
	}
	if err := engine.Try(func() { sum = checksum(k.Buffer, n) }); err != nil {
		c.report(finding.FreedMemory, say("the buffer of an operation was unmapped before that was complete"), c.own(k.caller, "%v it", k.use), seen())
	} else if sum != k.sum {
		c.report(finding.BufferModified, say("the buffer of an operation was changed before that was complete"),
			c.own(k.caller, "%v %d bytes at %#x", k.use, k.Size(), k.footprint.Low), seen())
	}
}

// dropClaim ends a claim with no last look.
func (c *Checker) dropClaim(k *claim) {
	if k != nil && k.node != nil {
		c.claims[min(k.use, Writes)].Remove(k.node)
		k.node, k.sealed = nil, 0
	}
}

// endClaim gives a buffer back to the program, in the call at hand.
func (c *Checker) endClaim(k *claim) {
	if k.node == nil {
		return
	}
	completer := func() part { return c.own(c.caller(), "completes it") }
	if !k.spoiled && c.isDead(k.footprint.Low) {
		k.spoiled = true
		c.report(finding.FreedMemory, say("the buffer of an operation has ceased to exist, as a function's variable does when that returns"),
			c.own(k.caller, "%v it", k.use), completer())
	}
	c.unseal(k, completer)
	c.dropClaim(k)
}

var seed = maphash.MakeSeed()

// checksum sums the first n bytes of a buffer's packed form.
func checksum(b datatype.Buffer, n int) (sum uint64) {
	if packed, ok := b.Contiguous(); ok {
		return maphash.Bytes(seed, packed[:n])
	}
	var stage [4096]byte
	for offset := 0; offset < n; offset += len(stage) {
		piece := stage[:min(len(stage), n-offset)]
		b.Pack(piece, offset)
		sum = 31*sum + maphash.Bytes(seed, piece)
	}
	return sum
}
