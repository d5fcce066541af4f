package coll

import (
	"time"

	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// A call fails for a death only where it needs the dead rank. That rank has the team's messages refused from that call on,
// in all its members, which releases those that wait for it in turn. Earlier calls still finish. A revocation refuses all.

// deathPatience is how long a call waits for a living rank once a member has died. That rank may have turned to recovery instead.
const deathPatience = 200 * time.Millisecond

// NotBefore reports whether a tag may be of the call that has the tag first, or of a later one. A persistent call has no place in that order.
func NotBefore(tag, first int32) bool {
	const unused = 32 - 28
	return tag&persistentTag != 0 || (tag-first)<<unused >= 0
}

// Revoke keeps later calls off the board, where nothing would refuse them.
func (t *Team) Revoke() { t.noBoard = true }

func (t *Team) refused(tag int32) error {
	return t.Engine.Refused(engine.Envelope{Context: t.context, Tag: tag})
}

// quit ends a run for a death or a revocation. Its transfers end as the engine refuses them.
func (r *Run) quit(err error) {
	t, first := r.team, r.tag&numberMask
	t.noteFailure()
	r.err, r.next = err, len(r.plan.steps)
	if r.tag&persistentTag != 0 {
		first = (t.callTag() + 1) & numberMask
	}
	if t.refused(r.tag) == nil && mpierr.ClassOf(err) == mpierr.ProcFailed {
		t.BreakFrom(t.context, first, err)
	}
}

// giveUpAfterLoss ends a run that has waited long in a team that has lost a member: at once, or after deathPatience if the job survives.
func (r *Run) giveUpAfterLoss(err error) {
	p, now := &r.search, time.Since(epoch)
	if p.lossSeen == 0 {
		p.lossSeen = now
	}
	if !r.team.Engine.Survives() || now-p.lossSeen > deathPatience {
		r.giveUp(err)
	}
}
