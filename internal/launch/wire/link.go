// Package wire is the protocol between mpiexec and its agent on a host. It runs over the agent's
// standard input and output, so it needs no port and is as private as the ssh that carries it,
// or else over a line of package callback.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"mpigo/internal/tool"
)

// AgentOption makes mpiexec an agent.
const AgentOption = "--as-agent"

// An agent's first line is its Greeting. What comes before is the chatter of a login script.
const (
	GreetingPrefix = "mpigo agent "
	Greeting       = GreetingPrefix + tool.Version + "\n"
)

// A Kind says what a message means.
type Kind byte

// The kinds of message.
const (
	Ping Kind = iota

	// From mpiexec.
	Watch  // Number is the milliseconds of silence after which mpiexec counts as gone
	Start  // Data is an Order
	Reply  // Data answers a PMI request
	Input  // Data is standard input; none means its end
	Signal // Number is a signal for the process, or for All
	Finish // Number is an Outcome
	Survey // Number is repeated in the answer
	Measure
	InStep     // Slurm has started the agent; Data is the environment that srun was given, joined by NULs
	InTask     // another batch system has; Data is the same for its command
	InBatchJob // the batch system may signal the ranks itself

	// From the agent.
	Started
	Failed // the process could not start: Number is an exit status, Data the reason
	Request
	Stdout
	Stderr
	InputTaken
	Warned // the process has died of a SIGTERM that all the ranks of its host got; Exited follows
	Exited // Number is a wait status
	Finished
	Measured // Data is the host's place.Layout, in JSON
	Surveyed // Data is the state of the host's ranks, as package hang encodes it

	kinds
)

// An Outcome tells an agent what to do with the processes that its ranks have left.
type Outcome int

// The outcomes.
const (
	Stopped    Outcome = iota // kill them
	Ended                     // let them finish writing first
	Succeeded                 // the same, and spare those that are detached
	Terminated                // first wait for those that handle SIGTERM
)

// BatchSignalTime is how long a batch system is given to bring one signal to all processes of a job.
const BatchSignalTime = time.Second

// All stands for every process of an agent.
const All = -1

// MaxData is the most that a message carries: several times what Linux lets a program be given.
const MaxData = 32 << 20

// A Message is about one process, which mpiexec has numbered.
type Message struct {
	Kind    Kind
	Process int
	Number  int
	Data    []byte
}

// A frame is the kind, three 32-bit numbers (process, number, length), the data, and a newline,
// without which srun would hold it back.
const headerSize = 13

// A Link is one end of the connection. Any goroutine may send; one receives.
type Link struct {
	in *bufio.Reader

	sending sync.Mutex
	out     io.Writer
	frame   []byte

	// Receive sets these, and Watch reads them from another goroutine.
	listening atomic.Bool // the receiver waits for a message
	heard     atomic.Bool // one has come since Watch last cleared this
	// Patient suspends Watch, while the other end is known to be stopped.
	Patient atomic.Bool
}

// NewLink returns a link over two streams.
func NewLink(in io.Reader, out io.Writer) *Link {
	l := &Link{in: bufio.NewReader(in), out: out}
	l.listening.Store(true)
	return l
}

// Send writes a message, and blocks while the other end does not read.
func (l *Link) Send(m Message) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	l.frame = append(l.frame[:0], byte(m.Kind))
	for _, n := range [...]int{m.Process, m.Number, len(m.Data)} {
		l.frame = binary.BigEndian.AppendUint32(l.frame, uint32(n))
	}
	l.frame = append(append(l.frame, m.Data...), '\n')
	_, err := l.out.Write(l.frame)
	return err
}

var errGarbled = errors.New("a message was garbled")

// Receive returns the next message.
func (l *Link) Receive() (Message, error) {
	l.listening.Store(true)
	defer l.listening.Store(false)
	var header [headerSize]byte
	if _, err := io.ReadFull(l.in, header[:]); err != nil {
		return Message{}, err
	}
	field := func(i int) int { return int(int32(binary.BigEndian.Uint32(header[1+4*i:]))) }
	kind, length := Kind(header[0]), field(2)
	if kind >= kinds || length < 0 || length > MaxData {
		return Message{}, errGarbled
	}
	data := make([]byte, length+1)
	if _, err := io.ReadFull(l.in, data); err != nil {
		return Message{}, err
	}
	if data[length] != '\n' {
		return Message{}, errGarbled
	}
	l.heard.Store(true)
	return Message{kind, field(0), field(1), data[:length]}, nil
}

// AwaitGreeting reads up to the agent's greeting, and copies what precedes it to chatter.
func (l *Link) AwaitGreeting(chatter io.Writer) error {
	var line []byte
	for {
		b, err := l.in.ReadByte()
		if err != nil {
			chatter.Write(line)
			return err
		}
		line = append(line, b)
		if before := len(line) - len(GreetingPrefix); before >= 0 && string(line[before:]) == GreetingPrefix {
			chatter.Write(line[:before])
			break
		}
		if b == '\n' || len(line) > 1<<16 {
			chatter.Write(line)
			line = nil
		}
	}
	version, err := l.in.ReadSlice('\n')
	if err == nil && GreetingPrefix+string(version) != Greeting {
		return fmt.Errorf("it has mpigo %s, not %s", version[:len(version)-1], tool.Version)
	}
	return err
}

// Watch pings the other end, and returns once that has been silent for the limit. Time in which
// this end was stopped, or too busy to listen, does not count. If excused is set, it is asked from half the limit on.
func (l *Link) Watch(limit time.Duration, excused func() bool) {
	const beats = 10
	go func() {
		for l.Send(Message{Kind: Ping}) == nil {
			time.Sleep(limit / beats)
		}
	}()
	for missed := 0; missed < beats; missed++ {
		time.Sleep(limit / beats)
		if l.heard.Swap(false) || !l.listening.Load() || l.Patient.Load() || missed >= beats/2 && excused != nil && excused() {
			missed = -1
		}
	}
}
