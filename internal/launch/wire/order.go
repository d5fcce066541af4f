package wire

import "mpigo/internal/codec"

// An Order has an agent start some ranks of one program.
type Order struct {
	Args, Env []string
	Dir       string
	Path      string // folders to search before PATH
	Preload   string // a preload.Mode
	Remote    bool   // Env is another host's
	Spawned   bool
	Report    bool // print each rank's CPUs
	Share     bool // bind the ranks by default
	Threads   int  // of each rank, for that; 0 if unknown

	Size, HostSize int
	HostCPUs       int // how many the host's ranks are bound to in all; 0 if they are not, or not yet
	Ranks          []Rank
}

// A Rank is one process of an Order.
type Rank struct {
	Process, Rank, HostRank int
	Input                   InputSource
	CPUs                    string // as place.ParseCPUs reads them; "" if mpiexec has chosen none
}

// An InputSource says what a rank reads as standard input.
type InputSource int

// The sources of input.
const (
	NoInput        InputSource = iota
	ForwardedInput             // Input messages
	InheritedInput             // the agent's InputDescriptor
)

// InputDescriptor is where an agent on mpiexec's own host has mpiexec's standard input.
const InputDescriptor = 3

// Encode returns the order as a message's data. Texts may hold any bytes.
func (o *Order) Encode() []byte {
	var c codec.Coder
	o.visit(&c)
	return c.Bytes
}

// DecodeOrder reads what Encode wrote, and refuses an order whose ranks lie outside its job or host.
func DecodeOrder(data []byte) (*Order, error) {
	o, c := &Order{}, codec.Coder{Bytes: data, Reading: true}
	o.visit(&c)
	outside := len(o.Args) == 0 || len(o.Ranks) == 0
	for _, r := range o.Ranks {
		outside = outside || min(r.Process, r.Rank, r.HostRank) < 0 || r.HostRank >= o.HostSize || r.Rank >= o.Size
	}
	if c.Failed || len(c.Bytes) > 0 || outside {
		return nil, errGarbled
	}
	return o, nil
}

func (o *Order) visit(c *codec.Coder) {
	codec.List(c, &o.Args, c.Text)
	codec.List(c, &o.Env, c.Text)
	for _, text := range []*string{&o.Dir, &o.Path, &o.Preload} {
		c.Text(text)
	}
	for _, flag := range []*bool{&o.Remote, &o.Spawned, &o.Report, &o.Share} {
		c.Bool(flag)
	}
	c.Ints(&o.Size, &o.HostSize, &o.HostCPUs, &o.Threads)
	codec.List(c, &o.Ranks, func(r *Rank) {
		c.Ints(&r.Process, &r.Rank, &r.HostRank, (*int)(&r.Input))
		c.Text(&r.CPUs)
	})
}
