// Package mpit is the tool information interface: settings as control variables, the engine's
// counts as performance variables, and what observers see as events.
//
// The catalogue never changes. Unless a method says otherwise, callers make one call at a time,
// inside the process's gate if that is a lock.
package mpit

import (
	"slices"

	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
)

// An Interface is one process's.
type Interface struct {
	Controls   []*Control
	Categories []*Category

	process *mpi.Process
	users   int
	events  eventQueue
}

// New returns the interface of a process, not yet initialised.
func New(p *mpi.Process) *Interface { return &Interface{process: p} }

// Init counts in a user. With threads, the process's gate becomes a lock.
func (t *Interface) Init(required mpi.ThreadLevel) {
	if required > mpi.ThreadFunneled {
		t.process.AdmitThreads()
	}
	t.users++
	if t.Controls == nil {
		t.Controls = controls(t.joined())
		t.Categories = categories(t.Controls)
	}
}

// Finalize counts out a user. With the last, events end.
func (t *Interface) Finalize() {
	t.users--
	if t.users == 0 {
		t.events.clear()
	}
}

// Initialized reports whether the interface has a user.
func (t *Interface) Initialized() bool { return t.users > 0 }

func (t *Interface) joined() bool { return t.process.Place().Size > 0 }

// A Type is the datatype of a variable or of an event's element.
type Type int

// The types in use.
const (
	Int      Type = iota
	Unsigned      // 64 bits
	Count
	Chars // a string
	Types
)

// A Description is what every item of the catalogue has.
type Description struct {
	Name, Help string
	Verbosity  tool.Verbosity
	OfComm     bool // it is bound to a communicator
	topic      *tool.Topic
}

func (d *Description) describe() *Description { return d }

type item interface{ describe() *Description }

// At returns the item with an index.
func At[T item](items []T, index int) (found T, err error) {
	if index < 0 || index >= len(items) {
		return found, mpierr.ToolInvalidIndex.New("index %d is outside 0 to %d", index, len(items)-1)
	}
	return items[index], nil
}

// Index returns the index of the item with a name.
func Index[T item](items []T, name string) (int, error) {
	if i := slices.IndexFunc(items, func(item T) bool { return item.describe().Name == name }); i >= 0 {
		return i, nil
	}
	return 0, mpierr.ToolInvalidName.New("nothing of this kind is called %q", name)
}

// An Enum names the numbers from 0.
type Enum struct {
	Name  string
	Items []string
}

// A Category holds the indices of its members.
type Category struct {
	Description
	Controls, Variables, Events, Categories []int
}

// categories returns one for each topic, after one that holds them all.
func categories(controls []*Control) []*Category {
	root := &Category{Description: Description{Name: "mpigo", Help: "All of mpigo's variables and events."}}
	all := []*Category{root}
	for _, topic := range tool.Topics {
		root.Categories = append(root.Categories, len(all))
		all = append(all, &Category{Description: Description{Name: topic.Name, Help: topic.Help},
			Controls: members(controls, topic), Variables: members(Variables, topic), Events: members(EventTypes, topic)})
	}
	return all
}

func members[T item](items []T, topic *tool.Topic) (indices []int) {
	for i, item := range items {
		if item.describe().topic == topic {
			indices = append(indices, i)
		}
	}
	return indices
}
