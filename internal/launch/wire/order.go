package wire

import "encoding/binary"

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
	var c codec
	o.visit(&c)
	return c.data
}

// DecodeOrder undoes Encode.
func DecodeOrder(data []byte) (*Order, error) {
	o, c := &Order{}, codec{data: data, decoding: true}
	o.visit(&c)
	outside := len(o.Args) == 0 || len(o.Ranks) == 0
	for _, r := range o.Ranks {
		outside = outside || r.HostRank >= o.HostSize || r.Rank >= o.Size
	}
	if c.failed || len(c.data) > 0 || outside {
		return nil, errGarbled
	}
	return o, nil
}

func (o *Order) visit(c *codec) {
	list(c, &o.Args, c.text)
	list(c, &o.Env, c.text)
	for _, text := range []*string{&o.Dir, &o.Path, &o.Preload} {
		c.text(text)
	}
	for _, flag := range []*bool{&o.Remote, &o.Spawned, &o.Report, &o.Share} {
		c.flag(flag)
	}
	c.numbers(&o.Size, &o.HostSize, &o.HostCPUs, &o.Threads)
	list(c, &o.Ranks, func(r *Rank) {
		c.numbers(&r.Process, &r.Rank, &r.HostRank, (*int)(&r.Input))
		c.text(&r.CPUs)
	})
}

// A codec writes or reads the fields that it is shown, so that their order is stated once.
type codec struct {
	data             []byte
	decoding, failed bool
}

func (c *codec) numbers(numbers ...*int) {
	for _, n := range numbers {
		if !c.decoding {
			c.data = binary.AppendUvarint(c.data, uint64(*n))
		} else if value, size := binary.Uvarint(c.data); size > 0 && value < 1<<31 {
			*n, c.data = int(value), c.data[size:]
		} else {
			c.failed = true
		}
	}
}

func (c *codec) length(n int) int {
	c.numbers(&n)
	if c.decoding && n > len(c.data) {
		c.failed = true
		return 0
	}
	return n
}

func (c *codec) flag(flag *bool) {
	n := 0
	if *flag {
		n = 1
	}
	c.numbers(&n)
	*flag = n != 0
}

func (c *codec) text(text *string) {
	if n := c.length(len(*text)); c.decoding {
		*text, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *text...)
	}
}

func list[T any](c *codec, items *[]T, visit func(*T)) {
	if n := c.length(len(*items)); c.decoding && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		visit(&(*items)[i])
	}
}
