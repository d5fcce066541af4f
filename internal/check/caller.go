package check

import (
	"runtime"
	"strings"
	"time"

	"mpigo/internal/check/finding"
	"mpigo/internal/symbol"
)

// A Caller is a place at which some rank calls a procedure. There is one for each place, so they compare as pointers.
type Caller struct {
	finding.Place
	number int
	pc     int // of C code in this process, or 0

	patience   time.Duration // for which its operations are held
	operations int           // that it has started
	visits     int           // by inspect
	largest    int           // of the buffers among them
}

// isThorough counts an operation, and reports whether it gets the checks that cost a round trip or a pass over its buffer:
// a place's first ones do, and then a stretch now and again. Ranks that run the same code choose the same.
func (caller *Caller) isThorough() bool {
	const period, stretch = 256, 16
	caller.operations++
	return caller.operations <= period || caller.operations%period < stretch
}

type callers struct {
	current *Caller // in a C program
	code    symbol.Map
	byPlace map[finding.Place]*Caller
	byPC    map[pcKey]*Caller
	byStack map[goStack]*Caller
}

type pcKey struct {
	procedure string
	pc        int
	source    symbol.Source
}

type goStack [24]uintptr

// mostStacks bounds the memory for a Go program that comes to its calls in ever new ways.
const mostStacks = 4096

func (cs *callers) open() {
	cs.byPlace, cs.byPC, cs.byStack = map[finding.Place]*Caller{}, map[pcKey]*Caller{}, map[goStack]*Caller{}
	cs.current = cs.at(finding.Place{Procedure: "MPI_Init"})
}

func (cs *callers) at(place finding.Place) *Caller {
	caller := cs.byPlace[place]
	if caller == nil {
		caller = &Caller{Place: place, number: len(cs.byPlace), patience: firstPatience}
		cs.byPlace[place] = caller
	}
	return caller
}

// CallerAt returns the caller for a return address in C code, which may be 0. The source is a script's, or unknown.
func (c *Checker) CallerAt(procedure string, returnAddress uintptr, source symbol.Source) *Caller {
	key := pcKey{procedure, max(int(returnAddress)-1, 0), source}
	caller := c.callers.byPC[key]
	if caller == nil {
		caller = c.callers.at(finding.Place{Procedure: procedure, Site: c.callers.code.OwnSite(uint64(key.pc)), Source: source})
		caller.pc = key.pc
		c.callers.byPC[key] = caller
	}
	return caller
}

// SetCaller says which call of a C program is being served, and returns which was.
func (c *Checker) SetCaller(caller *Caller) (former *Caller) {
	former, c.callers.current = c.callers.current, caller
	return former
}

// caller returns the program's call that this thread is in.
func (c *Checker) caller() *Caller {
	cs := &c.callers
	if c.program != nil {
		return cs.current
	}
	var stack goStack
	depth := runtime.Callers(2, stack[:])
	caller := cs.byStack[stack]
	if caller == nil {
		if len(cs.byStack) == mostStacks {
			clear(cs.byStack)
		}
		caller = cs.at(goPlace(append([]uintptr(nil), stack[:depth]...)))
		cs.byStack[stack] = caller
	}
	return caller
}

var goNames = strings.NewReplacer("mpigo/runtime/", "", "(*", "", ")", "", "[...]", "")

// goPlace returns the first frame outside the library, and the function that it has called.
func goPlace(stack []uintptr) (place finding.Place) {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		ours := strings.HasPrefix(frame.Function, "mpigo/runtime/") || strings.HasPrefix(frame.Function, "mpigo/internal/")
		if !ours || strings.Contains(frame.Function, "_test.") {
			place.Source = symbol.Source{File: frame.File, Line: frame.Line}
			break
		}
		place.Procedure = goNames.Replace(frame.Function)
	}
	return place
}
