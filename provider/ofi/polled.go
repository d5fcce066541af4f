package ofi

// WakesByTimer makes the provider a provider.Polled.
func (p *Provider) WakesByTimer() {}
