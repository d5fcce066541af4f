package provider

import (
	"strings"

	"mpigo/internal/tool"
)

// These settings concern libfabric, but are declared here because programs without cgo choose by them too.
var (
	// FabricProvider names libfabric's provider.
	FabricProvider = tool.Declare(tool.Setting{
		Name: "OFI_PROVIDER", Kind: tool.Text, Aliases: []string{"I_MPI_OFI_PROVIDER", "FI_PROVIDER"}, Verbosity: tool.UserBasic,
		Help: "The provider that libfabric is to use, such as verbs, efa, cxi or tcp. Unset, it takes its best.",
	})
	// FabricLibrary names libfabric's file.
	FabricLibrary = tool.Declare(tool.Setting{
		Name: "OFI_LIBRARY", Kind: tool.Text, Default: "libfabric.so.1", Aliases: []string{"I_MPI_OFI_LIBRARY"}, Verbosity: tool.UserDetail,
		Help: "The libfabric to load: a path, or a name for the dynamic linker to find.",
	})
	// FabricCacheLimit bounds the registrations that are kept.
	FabricCacheLimit = tool.Declare(tool.Setting{
		Name: "OFI_CACHE_LIMIT", Kind: tool.Bytes, Default: "4G", Verbosity: tool.TunerDetail,
		Help: "Memory that a rank keeps registered with fabric hardware for later messages, at most; " +
			"never more than a quarter of ulimit -l. 0 keeps none.",
	})
	// FabricEagerLimit is the size of its buffers.
	FabricEagerLimit = tool.Declare(tool.Setting{
		Name: "OFI_EAGER_LIMIT", Kind: tool.Bytes, Default: "64K", Min: 8 << 10, Max: 1 << 20, Verbosity: tool.TunerBasic,
		Help: "Messages up to this size go through libfabric in one buffer, without waiting for their receive; " +
			"longer ones are read by RMA. The same in all ranks.",
	})
)

// A FabricConfig describes the process that opens a Fabric.
type FabricConfig struct {
	Rank, Size int
	Settings   *tool.Settings
	// Token is a secret of the job. A message without it is dropped unread.
	Token uint64
	// Job is a number that sets the job apart, and is no secret.
	Job uint64
	// CPUs has a CPU of each of this host's ranks, up to and including this one; -1 for a rank that is not bound.
	CPUs []int
	// OneHost says that the job needs no more than the loopback interface.
	OneHost bool
	// HardwareOnly refuses the providers that run over the kernel's sockets.
	HardwareOnly bool
	// Survives says that the job goes on when a peer dies.
	Survives bool
	// PeersAttend says that peers keep up with their messages also while they compute.
	PeersAttend bool
	// Address returns what a peer's Fabric gave as its own.
	Address func(peer int) (string, error)
	// Host returns the name of a peer's host, for errors.
	Host func(peer int) string
	// Probe, if set, asks over another network whether a peer is making progress. It reports whether the peer has
	// answered the last question, and asks again. An error says that the peer is gone.
	Probe func(peer int) (answered bool, err error)
	// Warn, if set, is told why the fabric that was opened is slower than this host's hardware.
	Warn func(reason string)
}

// A Fabric is a network that needs cgo, and so is handed to the runtime from above.
type Fabric interface {
	Network
	// Address returns what peers need to reach this process.
	Address() string
	// Reaches reports whether a peer with this address is on the same kind of fabric.
	Reaches(address string) bool
	// SetIdle says whether the process has settled and left MPI, so that the fabric may close if the process exits.
	// It needs no lock.
	SetIdle(idle bool)
}

// CrashesOnHangUp reports whether, on the fabric with this address, a process can crash if a peer exits while a message of its is unread.
// Up to libfabric 2.6, ofi_rxm then offers the message's buffer to a connection that it has freed, unless it could open a shared receive queue.
func CrashesOnHangUp(address string) bool { return strings.HasPrefix(address, "verbs;ofi_rxm ") }

// An OpenFabric loads a fabric's library and opens this process's end.
type OpenFabric func(FabricConfig) (Fabric, error)
