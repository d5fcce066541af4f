package bind

import (
	"cmp"

	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

const (
	pointerWidth = 8
	intWidth     = 4
)

// spawn decodes the commands only in the root; elsewhere they may be garbage.
func (l *Library) spawn(comm *mpi.Comm, root int, codesAt word, decode func() []mpi.Command) (*mpi.Comm, error) {
	var commands []mpi.Command
	var refusal error
	if comm.Rank() == root {
		refusal = refusalOf(func() { commands = decode() })
	}
	inter, started, err := comm.Spawn(commands, root)
	if codesAt != 0 {
		storeArray(codesAt, len(started), intWidth, started, func(ok bool) word {
			if ok {
				return 0
			}
			return l.errorCode(mpierr.Spawn)
		})
	}
	return inter, cmp.Or(refusal, err)
}

// refusalOf returns what a decoder refuses, for a rank that must still take part in a collective call.
func refusalOf(decode func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = errorFromPanic(value)
		}
	}()
	decode()
	return nil
}

func (l *Library) command(program, argv word, ranks int, hints word) mpi.Command {
	command := mpi.Command{Program: loadString(nonNull(program, "command")), Ranks: ranks, Hints: l.infos.optional(hints)}
	for ; argv != 0 && load(argv, pointerWidth) != 0; argv += pointerWidth {
		command.Args = append(command.Args, loadString(load(argv, pointerWidth)))
	}
	return command
}

func (l *Library) commands(count int, programs, argvs, ranks, hints word) (commands []mpi.Command) {
	if count <= 0 {
		refuse(mpierr.Arg, "count is %d; there must be at least one command", count)
	}
	nonNull(programs, "array_of_commands")
	nonNull(ranks, "array_of_maxprocs")
	nonNull(hints, "array_of_info")
	for i := range word(count) {
		var argv word
		if argvs != 0 {
			argv = load(argvs+i*pointerWidth, pointerWidth)
		}
		commands = append(commands, l.command(load(programs+i*pointerWidth, pointerWidth), argv,
			int(int32(load(ranks+i*intWidth, intWidth))), load(hints+i*word(l.infos.width), l.infos.width)))
	}
	return commands
}

// storeParent gives the same handle every time, which one call frees.
func (l *Library) storeParent(address word) {
	nonNull(address, "parent")
	handle, known := l.comms.handles.find(l.process.Parent())
	if !known {
		handle = l.comms.handle(l.process.Parent())
	}
	store(address, l.comms.width, handle)
}

func (l *Library) atPort(comm *mpi.Comm, meet func(string, *info.Info, int) (*mpi.Comm, error), port, hints word, root int) (*mpi.Comm, error) {
	var name string
	var given *info.Info
	var refusal error
	if comm.Rank() == root {
		refusal = refusalOf(func() {
			given = l.infos.optional(hints)
			name = loadString(nonNull(port, "port_name")) // last, so that after any refusal there is no port
		})
	}
	inter, err := meet(name, given, root)
	return inter, cmp.Or(refusal, err)
}

func (l *Library) openPort(address word) error {
	nonNull(address, "port_name")
	port, err := l.process.OpenPort()
	storeString(address, int(abi.MaxPortName.Values[l.abi]), port)
	return err
}

func (l *Library) lookUp(service string, address word) error {
	nonNull(address, "port_name")
	port, err := l.process.Lookup(service)
	room := int(abi.MaxPortName.Values[l.abi])
	if len(port) >= room {
		return mpierr.Name.New("the port of the service %q has %d bytes, more than MPI_MAX_PORT_NAME holds", service, len(port))
	}
	if err == nil {
		storeString(address, room, port)
	}
	return err
}
