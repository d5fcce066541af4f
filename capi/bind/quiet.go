package bind

import "mpigo/capi/host"

// offerQuiet lets C repeat the answer of a test that has found none of its requests done, if only
// a message could change it; see capi/host/quiet.h.
func (l *Library) offerQuiet(a *host.Args, done bool, count int, array, status word) {
	if done || count > host.QuietRequests || !l.mayShortcut() {
		return
	}
	var handles [host.QuietRequests]word
	for i := range count {
		handles[i] = load(l.requestAt(array, i), l.requests.width)
		if r := l.requests.optional(handles[i]); r != nil && !r.IsTransfer() {
			return
		}
	}
	if host.BeginQuiet(handles[:count], status); l.process.Engine().Quiet(host.WatchWord) {
		a.HoldQuiet()
	}
}
