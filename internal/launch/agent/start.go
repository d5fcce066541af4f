package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot"
	"mpigo/internal/boot/pmi"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/preload"
	"mpigo/internal/launch/wire"
	"mpigo/internal/procfs"
	"mpigo/internal/tool"
)

// pmiDescriptor is above those that shell scripts redirect.
const pmiDescriptor = 10

// A process is a rank that has been started.
type process struct {
	number, pid    int
	inodes         [4]uint64 // of its ends of the channels
	input          chan []byte
	stdout, stderr *stream
	pmi            atomic.Pointer[stream]

	// Guarded by the agent's lock.
	member      procfs.Process // the latest to start MPI as this rank: the process itself, or one behind a wrapper
	reconnected bool           // pmi is a member's call, and the descriptor that it was given is dead
}

func (p *process) drain() {
	p.stdout.drain()
	p.stderr.drain()
	p.pmi.Load().drain()
}

// A startSpec is what the ranks of an order have in common on this host.
type startSpec struct {
	*wire.Order
	program string
	environ []string
	shares  [][]int // the default binding, by rank on the host; nil if there is none
}

// start answers for each rank of the order with Started or Failed.
func (a *agent) start(order *wire.Order) {
	r, err := a.prepare(order)
	for _, rank := range order.Ranks {
		if err == nil {
			err = a.startRank(r, rank)
		}
		if err != nil {
			a.link.Send(wire.Message{Kind: wire.Failed, Process: rank.Process, Number: statusOf(err), Data: []byte(err.Error())})
		}
	}
	runOn(a.machine.CPUs)
}

// statusOf follows the shell.
func statusOf(err error) int {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 127
	case errors.Is(err, fs.ErrPermission), errors.Is(err, unix.ENOEXEC):
		return 126
	}
	return 1
}

func (a *agent) prepare(order *wire.Order) (*startSpec, error) {
	a.mu.Lock() // the reaper must not take the loader that preload runs
	defer a.mu.Unlock()
	r := &startSpec{Order: order, environ: a.sharedVariables(order)}
	// Python would keep whole blocks back from a pipe, and lose them when the job is ended.
	if !slices.ContainsFunc(r.environ, func(variable string) bool { return nameOf(variable) == "PYTHONUNBUFFERED" }) {
		r.environ = append(r.environ, "PYTHONUNBUFFERED=1")
	}
	if err := checkOpenFiles(len(a.byPid) + len(order.Ranks)); err != nil {
		return nil, err
	}
	if err := unix.Access(order.Dir+"/.", unix.X_OK); err != nil {
		return nil, fmt.Errorf("cannot enter the folder %s: %v", order.Dir, err)
	}
	if order.Share {
		r.shares = a.machine.Share(order.HostSize, order.Threads)
	}
	if 0 < order.HostCPUs && order.HostCPUs < order.HostSize { // they take turns, however many CPUs the host has
		r.environ = Override(r.environ, numbered(min(order.HostCPUs, a.machine.Capacity()), pmi.CoresVariable))
	}
	var err error
	r.program, err = boot.FindProgram(order.Args[0], order.Dir, order.Path+":"+boot.Getenv(r.environ, "PATH"))
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	added, err := preload.Variables(preload.Mode(order.Preload), r.program, order.Args[1:], order.Dir, filepath.Join(self, "../../lib"), r.environ)
	r.environ = Override(r.environ, added)
	return r, err
}

// checkOpenFiles looks at the hard limit, to which Go has raised the agent's own.
func checkOpenFiles(ranks int) error {
	var limit unix.Rlimit
	if needed := uint64(3*ranks + 24); unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Max < needed {
		return fmt.Errorf("%d ranks on a host need %d open files, and the limit is %d; raise it with \"ulimit -n %d\"",
			ranks, needed, limit.Max, needed)
	}
	return nil
}

func (a *agent) startRank(r *startSpec, rank wire.Rank) error {
	ends, err := connect(rank.Input)
	defer closeAll(ends.theirs)
	p := &process{number: rank.Process, input: make(chan []byte, 1)}
	if err == nil {
		err = a.fork(r, rank, ends, p)
	}
	if err != nil {
		closeAll(ends.ours)
		return explain(r.program, err)
	}
	if rank.Input == wire.ForwardedInput {
		go a.feed(p, ends.ours[inputChannel])
	}
	select {
	case a.childStarted <- struct{}{}:
	default:
	}
	return a.link.Send(wire.Message{Kind: wire.Started, Process: p.number})
}

func (a *agent) fork(r *startSpec, rank wire.Rank, ends channels, p *process) error {
	cpus := place.ParseCPUs(rank.CPUs)
	if r.shares != nil {
		cpus = r.shares[rank.HostRank]
	}
	if cpus == nil {
		cpus = a.machine.CPUs
	} else if err := runOn(cpus); err != nil {
		return err
	}
	if r.Report {
		host, _ := os.Hostname()
		fmt.Fprintf(os.Stderr, "mpiexec: rank %d on %s may use CPUs %s\n", rank.Rank, host, place.FormatCPUs(cpus))
	}
	files := slices.Repeat([]uintptr{^uintptr(0)}, pmiDescriptor+1)
	for i, fd := range []int{0, 1, 2, pmiDescriptor} {
		files[fd] = uintptr(ends.theirs[i])
	}
	address := tool.AgentVariable + "="
	if a.socket != "" {
		address += tool.AgentAddress(a.socket, rank.Process)
	}
	attributes := &syscall.ProcAttr{
		Dir: r.Dir, Env: Override(r.environ, append(rankVariables(rank), address)), Files: files,
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: unix.SIGKILL},
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	pid, err := syscall.ForkExec(r.program, r.Args, attributes)
	if err == unix.ENOEXEC && isText(r.program) { // a script without "#!", which a shell would run too
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh", r.program}, r.Args[1:]...), attributes)
	}
	if err != nil {
		return err
	}
	a.streams.Add(2)
	p.stdout = a.forward(ends.ours[outputChannel], wire.Stdout, p.number, a.streams.Done)
	p.stderr = a.forward(ends.ours[errorChannel], wire.Stderr, p.number, a.streams.Done)
	p.pmi.Store(a.forward(ends.ours[pmiChannel], wire.Request, p.number, func() {}))
	p.pid = pid
	for i, fd := range ends.theirs {
		p.inodes[i] = tool.Inode(fd)
	}
	a.byPid[pid], a.processes[p.number] = p, p
	return nil
}

func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 80)
	n, _ := file.Read(start)
	return !slices.Contains(start[:n], 0)
}

func explain(program string, err error) error {
	hint := ""
	switch err {
	case unix.ENOENT:
		hint = " (its interpreter is missing, or its first line ends in a carriage return)"
	case unix.EAGAIN:
		hint = " (the limit on processes, \"ulimit -u\", is too low)"
	case unix.EMFILE:
		hint = " (raise the limit with \"ulimit -n\")"
	}
	return fmt.Errorf("%s: %w%s", program, err, hint)
}

func runOn(cpus []int) error {
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	return unix.SchedSetaffinity(0, &set)
}

const (
	inputChannel = iota
	outputChannel
	errorChannel
	pmiChannel
)

// channels are the two ends of a rank's input, output, error and PMI, in that order; -1 is none.
type channels struct{ ours, theirs [4]int }

func connect(input wire.InputSource) (c channels, err error) {
	c.ours, c.theirs = [4]int{-1, -1, -1, -1}, [4]int{-1, -1, -1, -1}
	pipe := func(read, write *int) {
		if err != nil {
			return
		}
		var pair [2]int
		if err = unix.Pipe2(pair[:], unix.O_CLOEXEC); err == nil {
			*read, *write = pair[0], pair[1]
		}
	}
	switch input {
	case wire.ForwardedInput:
		pipe(&c.theirs[0], &c.ours[0])
	case wire.InheritedInput:
		c.theirs[0] = wire.InputDescriptor
	default:
		c.theirs[0], err = unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	pipe(&c.ours[1], &c.theirs[1])
	pipe(&c.ours[2], &c.theirs[2])
	if err != nil {
		return c, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		c.ours[3], c.theirs[3] = pair[0], pair[1]
	}
	return c, err
}

func closeAll(fds [4]int) {
	for _, fd := range fds {
		if fd >= 0 {
			unix.Close(fd)
		}
	}
}
