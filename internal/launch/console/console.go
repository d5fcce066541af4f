// Package console merges the output of many ranks into whole lines.
//
// An unfinished line is shown at once, so that a prompt appears, and its writer then has the
// floor: the others are held back until it ends the line, or for at most Patience.
package console

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"time"
)

// Patience is how long output waits behind another writer's unfinished line.
const Patience = 2 * time.Second

// maxHeld is how many bytes one writer may have waiting.
const maxHeld = 8 << 20

// A Console is one destination. It and its writers are safe for concurrent use.
type Console struct {
	mu      sync.Mutex
	out     io.Writer
	err     error
	last    *Writer   // whose unfinished line the output ends in, or nil
	waiting []*Writer // those with bytes held, oldest first
	timer   *time.Timer
	batch   []byte
}

// New returns a console that writes to out.
func New(out io.Writer) *Console { return &Console{out: out} }

// A Writer is one source of lines.
type Writer struct {
	console *Console
	tag     func() string
	held    []byte
	ended   bool
}

// Writer returns a new source, whose lines start with what tag returns, unless that is nil.
func (c *Console) Writer(tag func() string) *Writer { return &Writer{console: c, tag: tag} }

// Write never fails: Flush reports the destination's first error.
func (w *Writer) Write(p []byte) (int, error) {
	c := w.console
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(w.held) == 0 && len(p) > 0 {
		c.waiting = append(c.waiting, w)
	}
	w.held = append(w.held, p...)
	c.advance(len(w.held) > maxHeld)
	return len(p), nil
}

// End says that nobody should wait for this writer to finish a line.
func (w *Writer) End() {
	w.console.mu.Lock()
	defer w.console.mu.Unlock()
	w.ended = true
	w.console.advance(false)
}

// Flush writes all that is held, and returns the first error that the destination has given.
func (c *Console) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.waiting) > 0 {
		c.advance(true)
	}
	return c.err
}

// advance writes what may be written; with interrupt, whoever has the floor loses it.
func (c *Console) advance(interrupt bool) {
	if w := c.last; w != nil {
		if end := bytes.LastIndexByte(w.held, '\n'); end >= 0 {
			c.emit(w, end+1)
		} else {
			c.emit(w, len(w.held))
		}
	}
	if c.last == nil || c.last.ended || interrupt {
		c.passFloor()
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(w *Writer) bool { return len(w.held) == 0 })
	if len(c.waiting) > 0 && c.timer == nil {
		c.timer = time.AfterFunc(Patience, func() { c.Flush() })
	}
	if len(c.batch) > 0 && c.err == nil {
		_, c.err = c.out.Write(c.batch)
	}
	c.batch = c.batch[:0]
}

// passFloor writes every whole line, and then the oldest unfinished one.
func (c *Console) passFloor() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
	for _, w := range c.waiting {
		if w.ended {
			c.emit(w, len(w.held))
		} else {
			c.emit(w, bytes.LastIndexByte(w.held, '\n')+1)
		}
	}
	if i := slices.IndexFunc(c.waiting, func(w *Writer) bool { return len(w.held) > 0 }); i >= 0 {
		c.emit(c.waiting[i], len(c.waiting[i].held))
	}
}

func (c *Console) emit(w *Writer, n int) {
	if n > 0 && c.last != nil && c.last != w {
		c.batch = append(c.batch, '\n')
		c.last = nil
	}
	for line := range bytes.Lines(w.held[:n]) {
		if c.last == nil && w.tag != nil {
			c.batch = append(c.batch, w.tag()...)
		}
		c.batch = append(c.batch, line...)
		c.last = w
		if line[len(line)-1] == '\n' {
			c.last = nil
		}
	}
	if n > 0 {
		w.held = w.held[:copy(w.held, w.held[n:])]
	}
}
