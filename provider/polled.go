package provider

// A Polled is a provider that gets no sign of an arrival, so that the descriptor of its Arm is a timer.
type Polled interface {
	WakesByTimer()
}
