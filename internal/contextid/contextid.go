// Package contextid makes the numbers that keep the messages of communicators apart.
//
// A context is 64 bits. The lowest two give a communicator's kinds of traffic a context each; the others
// are a hash, so that among a million communicators two collide once in ten million jobs.
package contextid

const (
	// Collective is added to a communicator's context for the messages of its collectives.
	Collective = 1
	// Partitioned is added for those of partitioned communication.
	Partitioned = 2

	trafficBits = 2
	trafficMask = 1<<trafficBits - 1

	World = 1 << trafficBits
	Self  = 2 << trafficBits
)

// IsCollective reports whether a message's context is that of a collective.
func IsCollective(context uint64) bool { return context&trafficMask == Collective }

// OfComm returns the context of the communicator that a message's context belongs to.
func OfComm(context uint64) uint64 { return context &^ trafficMask }

// Derive returns one of the many contexts that follow from another.
func Derive(context, which uint64) uint64 {
	return scramble(scramble(context)+which) << trafficBits
}

// Named is Derive for a name.
func Named[T string | []byte](context uint64, name T) uint64 {
	context = scramble(^context)
	for i := range len(name) {
		context = scramble(context + 1 + uint64(name[i]))
	}
	return context << trafficBits
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
