package mpi

// A context is 64 bits. The lowest two keep a communicator's kinds of traffic apart; the others
// are a hash, so that among a million communicators two collide once in ten million jobs.
const (
	collectiveTraffic = 1
	trafficBits       = 2

	worldContext = 1 << trafficBits
	selfContext  = 2 << trafficBits
)

// nextContext returns a context that every member derives alike, with no round of agreement.
func (c *Comm) nextContext() uint64 {
	c.derived++
	return subcontext(c.context, c.derived)
}

// issueContext returns a context that no other process, and no other call, comes up with.
func (p *Process) issueContext() uint64 {
	if p.issued == 0 {
		p.issued = subcontext(textContext(p.network.identity.job, p.place.Job), uint64(p.place.Rank))
	}
	p.issued++
	return subcontext(p.issued, 0)
}

// subcontext returns one of the many contexts that follow from another.
func subcontext(context, which uint64) uint64 {
	return scramble(scramble(context)+which) << trafficBits
}

// textContext is subcontext for a name.
func textContext[T string | []byte](context uint64, text T) uint64 {
	context = scramble(^context)
	for i := range len(text) {
		context = scramble(context + 1 + uint64(text[i]))
	}
	return context << trafficBits
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
