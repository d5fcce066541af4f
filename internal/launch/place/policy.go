package place

import "reflect"

// A Policy says where ranks run. The zero value fills one host's slots after another's, and gives each rank an equal share of its host's cores.
//
// There are three steps, as in Open MPI's manual. Mapping gives each process a host and a home there, such as a socket.
// Binding gives it CPUs in its home. Ranking then numbers the processes.
type Policy struct {
	PerHost         int    // replaces every host's slots, if not 0
	NoOversubscribe bool   // more ranks than slots are an error
	HWThreads       bool   // count hardware threads where cores would be counted
	CPUSet          []int  // the logical numbers of the only cores to use
	RankSlots       []Slot // from a rank file; they replace all three steps but the choice of hosts

	Mapping Mapping
	Binding Binding
	Ranking Ranking
}

// A Mapping deals a host's processes to the units of a level in turn.
type Mapping struct {
	Level   Level // "" leaves the host whole; Node deals to the hosts in turn
	Stride  int   // takes this many units as one, if above 1
	PerUnit int   // fills each unit with this many, and so gives the host's slots, if not 0
	Width   int   // the cores that a process gets, if not 0
	Span    bool  // goes through the units of all hosts before it comes back to the first
	Fill    bool  // the ranks of a unit are consecutive, unless the Ranking says otherwise
}

// A Binding gives each process the next units of a level. The zero value gives it a share of its home.
type Binding struct {
	Level   Level // Node leaves it unbound
	Width   int   // how many units, if above 1
	Order   Order
	Sets    [][]int // the CPUs of one process after another, in place of units
	Listed  bool    // the units are those of the CPUSet, in its order
	Exclude []int   // CPUs that no process gets
}

// An Order says which units are the next.
type Order int

// The orders.
const (
	Compact  Order = iota // the adjacent ones
	Spread                // with even gaps between processes
	Bunch                 // adjacent ones, with an equal number of processes on each socket
	Scatter               // on the next socket
	Numbered              // by the kernel's numbers for the CPUs
)

// A Ranking goes through the units of a level, and gives the next rank to a process of each. The zero value keeps the mapping's order.
type Ranking struct {
	Level  Level // "" with Fill or Span is the mapping's
	Fill   bool  // all processes of a unit before the next unit's
	Span   bool  // the units of all hosts, and not one host after another
	ByHost bool  // the mapping's order within each host
}

// element returns the level that counts as one processor.
func (p *Policy) element() Level {
	if p.HWThreads || p.Mapping.Level == HWThread || p.Binding.Level == HWThread && p.Mapping.Width > 0 {
		return HWThread
	}
	return Core
}

// bySize reports whether a host whose slots were not given has as many as processes fit on it.
func (p *Policy) bySize() bool {
	return p.HWThreads || p.NoOversubscribe || p.CPUSet != nil || p.Mapping.Width > 0 || p.Mapping.Level != "" && p.Mapping.Level != Node
}

// Unbound reports whether every rank may use all of its host's CPUs, whatever their layout.
func (p *Policy) Unbound() bool { return p.plainWith(Binding{Level: Node}) }

// Shares reports whether each host can bind its ranks by Machine.Share.
func (p *Policy) Shares() bool { return p.plainWith(Binding{}) }

func (p *Policy) plainWith(b Binding) bool {
	plain := Policy{PerHost: p.PerHost, Binding: b}
	if p.Mapping.Level == Node {
		plain.Mapping.Level = Node
	}
	return reflect.DeepEqual(*p, plain)
}
