package engine

// AwaitOffers waits until every send that waits for its receive has been matched. It is for a
// process that may exit next, and has no barrier to tell it so of the sends whose requests were freed.
func (e *Engine) AwaitOffers() {
	needs := func() (needs []Need) {
		for _, r := range e.transfers {
			if r.state == offered {
				needs = append(needs, r.Needs()...)
			}
		}
		return amongLiving(needs)
	}
	e.Await(func() bool { return len(needs()) == 0 }, needs)
}
