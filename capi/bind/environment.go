package bind

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
	"mpigo/runtime/info"
)

// The standard ABI's keys of the attributes that describe the environment.
const (
	keyTagUB = 501 + iota
	keyIO
	keyHost
	keyWtimeIsGlobal
	keyAppnum
	keyLastUsedCode
	keyUniverseSize
)

// environmentAttribute answers for every communicator, as programs expect of a duplicate of MPI_COMM_WORLD.
func (l *Library) environmentAttribute(_ *mpi.Comm, key int) (attribute, bool) {
	place := l.process.Place()
	switch key {
	case keyTagUB:
		return intAttribute(mpi.MaxTag), true
	case keyIO:
		return intAttribute(int(l.choiceWord(abi.Ranks, mpi.AnySource))), true
	case keyHost:
		return intAttribute(int(l.choiceWord(abi.Ranks, mpi.ProcNull))), true
	case keyWtimeIsGlobal: // the ranks of a host read one clock
		return intAttribute(int(truth(slices.Min(place.Hosts) == slices.Max(place.Hosts)))), true
	case keyAppnum:
		return intAttribute(place.App), true
	case keyLastUsedCode:
		return intAttribute(l.errors.users.LastClass()), true
	case keyUniverseSize:
		return intAttribute(place.UniverseSize), place.UniverseSize > 0
	case abi.FaultKey.Values[abi.Standard]:
		return intAttribute(int(truth(l.process.Survives()))), true
	}
	panic(refusal{mpierr.Keyval.New("the attribute key is predefined for windows, not for communicators")})
}

func (l *Library) libraryVersion() string {
	return "mpigo " + tool.Version + ", MPI 5.0, " + l.abi.String() + " ABI" + l.replacedLibrary()
}

// machine returns the host's name and its architecture.
func machine() (name, architecture string) {
	var u unix.Utsname
	unix.Uname(&u)
	return unix.ByteSliceToString(u.Nodename[:]), unix.ByteSliceToString(u.Machine[:])
}

func (l *Library) processorName(address word) int {
	name, _ := machine()
	return storeString(nonNull(address, "name"), l.limit(abi.MaxProcessorName), name)
}

// describeLaunch fills an info object with the part of MPI_INFO_ENV that is the same before MPI_Init
// as after. Without args, it asks the system for them.
func (l *Library) describeLaunch(i *info.Info, args []string) *info.Info {
	if len(args) == 0 {
		line, _ := os.ReadFile("/proc/self/cmdline")
		args = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	}
	set := func(key, value string) {
		if value != "" {
			i.Set(key, value[:min(len(value), l.limit(abi.MaxInfoVal)-1)])
		}
	}
	set("command", args[0])
	set("argv", strings.Join(args[1:], " "))
	set("maxprocs", os.Getenv("PMI_SIZE"))
	name, architecture := machine()
	set("host", name)
	set("arch", architecture)
	directory, _ := unix.Getwd()
	set("wdir", directory)
	set("mpi_initial_errhandler", l.process.Settings().Text(abi.InitialErrhandler))
	set("mpi_memory_alloc_kinds", l.process.RequestedMemoryKinds())
	return i
}

// loadArguments decodes main's arguments, which may be absent.
func loadArguments(argc int, argv word) []string {
	if argv == 0 {
		return nil
	}
	arguments := make([]string, checkInput(argv, "argv", notNegative(argc, "argc"), 8))
	for i := range arguments {
		arguments[i] = loadString(nonNull(load(argv+word(8*i), 8), "in argv"))
	}
	return arguments
}
