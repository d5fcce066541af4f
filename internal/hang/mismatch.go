package hang

import "fmt"

// mismatch returns a line on two ranks that wait in one collective and disagree about it, or "".
// Ranks that only wait for each other send nothing by which the collective itself could tell.
func mismatch(ranks []Rank) string {
	type part struct {
		rank, tag int
		context   uint64
	}
	called := map[part]string{}
	var waits []Wait
	for _, r := range ranks {
		for _, call := range r.Calls {
			for _, want := range call.Wants {
				if want.Collective != "" {
					called[part{r.Rank, want.Tag, want.Context}] = want.Collective
					waits = append(waits, Wait{r.Rank, want})
				}
			}
		}
	}
	// Only a rank's peer is known to share its communicator: disjoint ones may have one context.
	for _, e := range waits {
		if theirs := called[part{e.Want.Peer, e.Want.Tag, e.Want.Context}]; theirs != "" && theirs != e.Want.Collective {
			return fmt.Sprintf("A collective mismatch: rank %d called %s but rank %d called %s.\n", e.Rank, e.Want.Collective, e.Want.Peer, theirs)
		}
	}
	return ""
}
