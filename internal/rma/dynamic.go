package rma

import (
	"unsafe"

	"mpigo/internal/mpierr"
)

// attachments is the memory of this rank in a dynamic window.
type attachments struct {
	spans spanSet // none is empty
	count int
	bases map[unsafe.Pointer]int // how often each is attached, which is more than once only with size 0
}

// A directory shows a rank's attachments to the others on its host. With it they check their own operations, and can then
// have the kernel do them. Only that rank writes it. Writer and readers hold control.directory, so none sees half a change.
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
	if size > 0 {
		if next, ok := a.spans.next(s.start); ok && next.start < s.end {
			return mpierr.RMAAttach.New("the %d bytes at %p overlap the %d at %#x, which are attached already",
				size, base, next.end-next.start, next.start)
		}
		a.spans = a.spans.with(s)
		a.count++
		w.publishAttachments()
	}
	if a.bases == nil {
		a.bases = map[unsafe.Pointer]int{}
	}
	a.bases[base]++
	if w.checked != nil {
		w.checked.Attach(base, size)
	}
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
	a.bases[base]--
	if a.bases[base] > 0 {
		return nil
	}
	delete(a.bases, base)
	if w.checked != nil {
		w.checked.Detach(base)
	}
	if s, ok := a.spans.next(address(base)); ok && s.start == address(base) {
		a.spans = a.spans.without(s)
		a.count--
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
	if w.attachments.count > len(d.spans) {
		d.count = -1
		return
	}
	d.count = 0
	for _, run := range w.attachments.spans {
		d.count += copy(d.spans[d.count:], run)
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
	return known && f.coveredBy(spanSet{t.directory.spans[:count]}), known
}

// coveredBy reports whether every byte lies in one of the spans. The gaps of a datatype need not.
func (f footprint) coveredBy(spans spanSet) bool {
	bounds, ok := f.bounds()
	if !ok || spans.covers(bounds) {
		return ok
	}
	for piece := range f.pieces {
		if !spans.covers(piece) {
			return false
		}
	}
	return true
}
