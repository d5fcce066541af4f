package finding

// A Level says how bad a finding is. Only an error fails the job.
type Level int

// The levels.
const (
	Error Level = iota
	Warning
	Note
)

func (l Level) String() string { return [...]string{"error", "warning", "note"}[l] }

// A Kind is a sort of mistake.
type Kind struct {
	Name   string
	Level  Level
	Advice string
	// Told is true of what the library says by itself, when it ends the job. Such a finding is only for SARIF.
	Told bool
}

// Places returns how many of a finding's first calls tell it from others of its kind. A race is one, whoever sends.
func (k *Kind) Places() int {
	if k.Level == Note {
		return 1
	}
	return 2
}

// Kinds grows only while the package initialises.
var Kinds []*Kind

func kind(name string, level Level, advice string) *Kind {
	Kinds = append(Kinds, &Kind{Name: name, Level: level, Advice: advice})
	return Kinds[len(Kinds)-1]
}

func told(k *Kind) *Kind {
	k.Told = true
	return k
}

// The kinds.
var (
	TypeMismatch = kind("type-mismatch", Error,
		"Give both calls the same sequence of basic types. MPI_BYTE matches only MPI_BYTE.")
	CollectiveMismatch = kind("collective-mismatch", Error,
		"All ranks of a communicator must make the same collective calls in the same order, and agree on root, operation and amount.")
	BufferModified = kind("buffer-modified", Error,
		"Leave the buffer alone until the operation is complete, or give the operation a copy.")
	BufferOverlap = kind("buffer-overlap", Error,
		"Give each operation memory of its own, or complete one before the next starts. Within one call, use MPI_IN_PLACE or MPI_Sendrecv_replace.")
	BufferOverrun = kind("buffer-overrun", Error,
		"Lower the count, correct the datatype, or make the buffer larger.")
	BufferType = kind("buffer-type", Error,
		"Use the datatype that stands for the variable's type, or MPI_BYTE at both ends.")
	FreedMemory = kind("freed-memory", Error,
		"Keep the memory until the operation is complete, or the window is freed.")
	NeedsBuffering = kind("needs-buffering", Error,
		"A send may wait for its receive, and a longer one will. Post the receive first with MPI_Irecv, or use MPI_Sendrecv, MPI_Isend or MPI_Bsend.")
	NeedsEarlyReturn = kind("needs-early-return", Error,
		"Any collective may wait for all its ranks. Reorder the calls, or use the nonblocking form and complete it later.")
	ReadySend = kind("ready-send", Error,
		"Let the receiver say that its receive is posted, or use MPI_Send.")
	PendingRequest = kind("pending-request", Error,
		"Complete each request with MPI_Wait or MPI_Test, and do not overwrite its handle before.")
	UnreceivedMessage = kind("unreceived-message", Error,
		"Receive every message before MPI_Finalize; check the destination, the tag and the communicator.")
	RMAConflict = kind("rma-conflict", Error,
		"Put a fence, a flush or an exclusive lock between the two, or make both accumulates of one datatype.")
	RMAAssertion = kind("rma-assertion", Error,
		"Give only assertions that hold, on all ranks where the standard asks for that; 0 is always right.")
	ThreadLevel = kind("thread-level", Error,
		"Ask MPI_Init_thread for the level that the program needs, or keep the calls to one thread.")
	ConcurrentCollectives = kind("concurrent-collectives", Error,
		"Give each thread a duplicate of the communicator, or order the calls.")
	MissingFinalize = kind("missing-finalize", Error,
		"Call MPI_Finalize on every path that ends the program well.")
	FailedCall = told(kind("failed-call", Error, "Correct the argument that the message names."))
	Deadlock   = told(kind("deadlock", Error, "Look at the ranks that wait for each other."))

	PossibleDeadlock = kind("possible-deadlock", Warning,
		"Unless another thread was about to make the matching call, the program hangs where this call waits. Reorder the calls.")
	PossibleConflict = kind("possible-conflict", Warning,
		"Shared locks order nothing. Unless the ranks take turns by polling memory, put a message, a barrier or an exclusive lock between the two.")
	Leak = kind("leak", Warning,
		"Free each object once it is no longer needed.")
	Habit = kind("habit", Warning,
		"mpigo accepts this, but the standard does not, and another MPI or another machine may not.")

	WildcardRace = kind("wildcard-race", Note,
		"This is allowed, and is why two runs may differ. To fix the order, name the source.")
)
