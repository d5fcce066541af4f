package rma

import (
	"cmp"

	"mpigo/internal/check"
	"mpigo/internal/engine"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// RefuseFence takes the place of a Fence whose arguments could not be decoded, so that the others' fails too.
func (w *Win) RefuseFence(err error) {
	w.comm.Handled = w.Handled // which says whether the error ends the job anyway
	w.comm.RefuseCollective("MPI_Barrier", err)
}

// Fence completes all ranks' operations since the last fence, and lets new ones begin. It is collective.
func (w *Win) Fence(assert Assertion) error {
	if w.epoch != fenceInUse {
		if err := w.checkNoAccess(); err != nil {
			return err
		}
	}
	if err := w.checkNoExposure(); err != nil {
		return err
	}
	if w.checked != nil {
		w.checked.Fence(check.Assertions(assert))
	}
	refusal := w.completeAll()
	w.epoch = fenced
	if assert&NoSucceed != 0 {
		w.epoch = closed
	}
	return cmp.Or(w.comm.Barrier(), refusal)
}

// An exposure is the epoch between Post and Wait.
type exposure struct {
	open    bool
	origins []*target
	pending int // how many of them have not completed
}

// Post lets a group of origins reach this rank's memory, until Wait.
func (w *Win) Post(origins *mpi.Group, assert Assertion) (err error) {
	if err := w.checkNoExposure(); err != nil {
		return err
	}
	x := &w.exposure
	x.origins, err = w.members(origins, x.origins[:0])
	if err != nil {
		return err
	}
	if w.checked != nil {
		w.checked.Post(check.Assertions(assert))
	}
	x.open = true
	x.pending += len(x.origins)
	for _, t := range x.origins {
		w.inbox(t).completed = false
		if assert&NoCheck == 0 {
			w.signal(t, postMessage, 0)
		}
	}
	return nil
}

// Start lets this rank reach a group of targets, until Complete. It waits until they have posted.
func (w *Win) Start(targets *mpi.Group, assert Assertion) (err error) {
	if err := w.checkNoAccess(); err != nil {
		return err
	}
	w.started, err = w.members(targets, w.started[:0])
	if err != nil {
		return err
	}
	w.checkOpening(assert, false)
	w.epoch = started
	for _, t := range w.started {
		if assert&NoCheck == 0 {
			err = cmp.Or(err, w.takePost(t))
		}
		t.open = true
		err = cmp.Or(err, t.failure())
	}
	return err
}

// takePost gives up once any member has died, since the target may then never post.
func (w *Win) takePost(t *target) error {
	w.await("see MPI_Win_post called by", t, func() bool { return t.posts > 0 || w.comm.Failure() != nil })
	if t.posts == 0 {
		return cmp.Or(t.failure(), w.comm.Failure())
	}
	t.posts--
	return nil
}

// Complete closes the epoch that Start opened. The buffers of its operations are then free.
func (w *Win) Complete() (err error) {
	if w.epoch != started {
		return mpierr.RMASync.New("no epoch to complete; call MPI_Win_start first")
	}
	w.checkCompletion(check.AllTargets)
	for _, t := range w.started {
		if w.flavor == Dynamic {
			err = cmp.Or(err, t.out.complete()) // only the target's answer tells whether the memory was attached
		} else {
			t.out.completeLocally()
		}
		t.open = false
		err = cmp.Or(err, t.failure())
		w.signal(t, completeMessage, 0)
	}
	w.epoch = closed
	return err
}

// Wait closes the epoch that Post opened, once all its origins have called Complete.
func (w *Win) Wait() error {
	x := &w.exposure
	if !x.open {
		return errNotPosted()
	}
	w.checkLearning()
	var err error
	reached := func() bool {
		if x.pending > 0 {
			err = w.comm.Failure()
		}
		return x.pending <= 0 || err != nil
	}
	w.engine.Await(reached, func() (needs []engine.Need) {
		for _, t := range x.origins {
			if !t.in.completed {
				needs = append(needs, engine.Need{Verb: "see MPI_Win_complete called by", Peer: t.peer})
			}
		}
		return needs
	})
	x.open = false
	return err
}

// Test is a Wait if that would return at once, and reports whether it was.
func (w *Win) Test() (closed bool, err error) {
	x := &w.exposure
	if !x.open {
		return false, errNotPosted()
	}
	if x.pending > 0 && !w.engine.Progress() {
		w.engine.Idle()
	}
	w.checkLearning()
	if x.pending > 0 {
		err = w.comm.Failure()
	}
	x.open = x.pending > 0 && err == nil
	return !x.open, err
}

func errNotPosted() error { return mpierr.RMASync.New("no epoch to wait for; call MPI_Win_post first") }

// members appends a group's processes to list.
func (w *Win) members(g *mpi.Group, list []*target) ([]*target, error) {
	if w.ranks == nil {
		w.ranks = make(map[*engine.Peer]int, len(w.targets))
		for rank := range w.targets {
			w.ranks[w.targets[rank].peer] = rank
		}
	}
	for i := range g.Size() {
		rank, ok := w.ranks[g.Peer(i)]
		if !ok {
			return nil, mpierr.Group.New("rank %d of the group is not among the window's processes", i)
		}
		list = append(list, &w.targets[rank])
	}
	return list, nil
}
