package rma

import (
	"slices"
	"unsafe"

	"mpigo/runtime/mpierr"
)

// attachments is the memory of this rank in a dynamic window.
type attachments struct {
	spans []span                 // in order, and none empty
	bases map[unsafe.Pointer]int // how often each is attached, which is more than once only with size 0
}

// A directory shows a rank's attachments to the others on its host, under its mutex. With it
// they check their own operations, and can then have the kernel do them.
type directory struct {
	count int // -1 while there are too many to show
	_     int
	spans [255]span
}

// Attach adds size bytes of the caller's memory to a dynamic window.
func (w *Win) Attach(base unsafe.Pointer, size int) error {
	a, s := &w.attachments, span{address(base), address(base) + size}
	switch {
	case w.flavor != Dynamic:
		return errNotDynamic()
	case size < 0 || s.end < s.start:
		return mpierr.Size.New("no memory has the size %d", size)
	case base == nil && size > 0:
		return mpierr.Base.New("the base is NULL but the size is %d", size)
	}
	if err := w.checkReachable(base, size); err != nil {
		return err
	}
	if size > 0 {
		at, found := search(a.spans, s.start)
		if found || at < len(a.spans) && a.spans[at].start < s.end {
			return mpierr.RMAAttach.New("the %d bytes at %p overlap the %d at %#x, which are attached already",
				size, base, a.spans[at].end-a.spans[at].start, a.spans[at].start)
		}
		a.spans = slices.Insert(a.spans, at, s)
		w.publishAttachments()
	}
	if a.bases == nil {
		a.bases = map[unsafe.Pointer]int{}
	}
	a.bases[base]++
	return nil
}

// Detach takes memory out of a dynamic window, by the base that Attach was given.
func (w *Win) Detach(base unsafe.Pointer) error {
	a := &w.attachments
	switch {
	case w.flavor != Dynamic:
		return errNotDynamic()
	case a.bases[base] == 0:
		return mpierr.Base.New("no memory is attached at %p", base)
	}
	if a.bases[base]--; a.bases[base] > 0 {
		return nil
	}
	delete(a.bases, base)
	if at, found := search(a.spans, address(base)); found && a.spans[at].start == address(base) {
		a.spans = slices.Delete(a.spans, at, at+1)
		w.publishAttachments()
	}
	return nil
}

func errNotDynamic() error {
	return mpierr.RMAFlavor.New("only a window from MPI_Win_create_dynamic has attached memory")
}

func (w *Win) publishAttachments() {
	d := w.self.directory
	if d == nil {
		return
	}
	w.self.control.directory.lock(1)
	defer w.self.control.directory.unlock(1)
	if d.count = -1; len(w.attachments.spans) <= len(d.spans) {
		d.count = copy(d.spans[:], w.attachments.spans)
	}
}

func (t *target) consultDirectory(f footprint) (covered, known bool) {
	if t.directory == nil {
		return false, false
	}
	t.control.directory.lock(1)
	defer t.control.directory.unlock(1)
	count := t.directory.count
	known = uint(count) <= uint(len(t.directory.spans))
	return known && f.coveredBy(t.directory.spans[:count]), known
}

// coveredBy reports whether every byte lies in one of the spans. The gaps of a datatype need not.
func (f footprint) coveredBy(spans []span) bool {
	bounds, ok := f.bounds()
	if !ok || covers(spans, bounds) {
		return ok
	}
	for piece := range f.pieces {
		if !covers(spans, piece) {
			return false
		}
	}
	return true
}
