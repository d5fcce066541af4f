package mpierr

import "fmt"

// A Class is an MPI error class, numbered as in the standard ABI.
type Class int

// The classes of the standard.
const (
	Success Class = iota
	Buffer
	Count
	Type
	Tag
	Comm
	Rank
	Request
	Root
	Group
	Op
	Topology
	Dims
	Arg
	Unknown
	Truncate
	Other
	Intern
	Pending
	InStatus
	Access
	Amode
	Assert
	BadFile
	Base
	Conversion
	Disp
	DupDatarep
	FileExists
	FileInUse
	File
	InfoKey
	InfoNoKey
	InfoValue
	Info
	IO
	Keyval
	LockType
	Name
	NoMem
	NotSame
	NoSpace
	NoSuchFile
	Port
	Quota
	ReadOnly
	RMAAttach
	RMAConflict
	RMARange
	RMAShared
	RMASync
	Service
	Size
	Spawn
	UnsupportedDatarep
	UnsupportedOperation
	Win
	RMAFlavor
	ProcAborted
	ValueTooLarge
	Session
	Errhandler
	ABI
)

// The classes of the extension for fault tolerance, which the standard ABI does not number.
const (
	ProcFailed        Class = 101 + iota // a process that the operation needs has died
	ProcFailedPending                    // one that could have sent to a receive from any source has; the request stays active
	Revoked
)

// The return codes of the tool interface.
const (
	ToolCannotInit Class = 1001 + iota
	ToolNotAccessible
	ToolNotInitialized
	ToolNotSupported
	ToolMemory
	ToolInvalid
	ToolInvalidIndex
	ToolInvalidItem
	ToolInvalidSession
	ToolInvalidHandle
	ToolInvalidName
	ToolOutOfHandles
	ToolOutOfSessions
	ToolSetNotNow
	ToolSetNever
	ToolNoWrite
	ToolNoStartStop
	ToolNoAtomic
)

// LastCode is the highest number kept for the standard; users' classes and codes lie above it.
const LastCode Class = 16383

// Error returns the class's C name and its meaning.
func (c Class) Error() string {
	if words, ok := classes[c]; ok {
		return words.name + ": " + words.meaning
	}
	return fmt.Sprintf("error code %d", int(c))
}

// Predefined reports whether the standard defines c.
func (c Class) Predefined() bool {
	_, ok := classes[c]
	return ok
}

var classes = map[Class]struct{ name, meaning string }{
	Success:              {"MPI_SUCCESS", "no error"},
	Buffer:               {"MPI_ERR_BUFFER", "invalid buffer"},
	Count:                {"MPI_ERR_COUNT", "invalid count"},
	Type:                 {"MPI_ERR_TYPE", "invalid datatype"},
	Tag:                  {"MPI_ERR_TAG", "invalid tag"},
	Comm:                 {"MPI_ERR_COMM", "invalid communicator"},
	Rank:                 {"MPI_ERR_RANK", "invalid rank"},
	Request:              {"MPI_ERR_REQUEST", "invalid request"},
	Root:                 {"MPI_ERR_ROOT", "invalid root"},
	Group:                {"MPI_ERR_GROUP", "invalid group"},
	Op:                   {"MPI_ERR_OP", "invalid operation"},
	Topology:             {"MPI_ERR_TOPOLOGY", "invalid topology"},
	Dims:                 {"MPI_ERR_DIMS", "invalid dimensions"},
	Arg:                  {"MPI_ERR_ARG", "invalid argument"},
	Unknown:              {"MPI_ERR_UNKNOWN", "unknown error"},
	Truncate:             {"MPI_ERR_TRUNCATE", "message truncated"},
	Other:                {"MPI_ERR_OTHER", "other error"},
	Intern:               {"MPI_ERR_INTERN", "internal error"},
	Pending:              {"MPI_ERR_PENDING", "request still pending"},
	InStatus:             {"MPI_ERR_IN_STATUS", "the error is in the status"},
	Access:               {"MPI_ERR_ACCESS", "permission denied"},
	Amode:                {"MPI_ERR_AMODE", "invalid file mode"},
	Assert:               {"MPI_ERR_ASSERT", "invalid assertion"},
	BadFile:              {"MPI_ERR_BAD_FILE", "invalid file name"},
	Base:                 {"MPI_ERR_BASE", "invalid base address"},
	Conversion:           {"MPI_ERR_CONVERSION", "data conversion failed"},
	Disp:                 {"MPI_ERR_DISP", "invalid displacement"},
	DupDatarep:           {"MPI_ERR_DUP_DATAREP", "data representation already registered"},
	FileExists:           {"MPI_ERR_FILE_EXISTS", "file exists"},
	FileInUse:            {"MPI_ERR_FILE_IN_USE", "file in use"},
	File:                 {"MPI_ERR_FILE", "invalid file handle"},
	InfoKey:              {"MPI_ERR_INFO_KEY", "invalid info key"},
	InfoNoKey:            {"MPI_ERR_INFO_NOKEY", "no such info key"},
	InfoValue:            {"MPI_ERR_INFO_VALUE", "invalid info value"},
	Info:                 {"MPI_ERR_INFO", "invalid info object"},
	IO:                   {"MPI_ERR_IO", "input or output failed"},
	Keyval:               {"MPI_ERR_KEYVAL", "invalid attribute key"},
	LockType:             {"MPI_ERR_LOCKTYPE", "invalid lock type"},
	Name:                 {"MPI_ERR_NAME", "no such service name"},
	NoMem:                {"MPI_ERR_NO_MEM", "out of memory"},
	NotSame:              {"MPI_ERR_NOT_SAME", "ranks disagree on a collective call"},
	NoSpace:              {"MPI_ERR_NO_SPACE", "no space left"},
	NoSuchFile:           {"MPI_ERR_NO_SUCH_FILE", "no such file"},
	Port:                 {"MPI_ERR_PORT", "invalid port"},
	Quota:                {"MPI_ERR_QUOTA", "quota exceeded"},
	ReadOnly:             {"MPI_ERR_READ_ONLY", "read-only file or file system"},
	RMAAttach:            {"MPI_ERR_RMA_ATTACH", "memory cannot be attached"},
	RMAConflict:          {"MPI_ERR_RMA_CONFLICT", "conflicting window accesses"},
	RMARange:             {"MPI_ERR_RMA_RANGE", "access outside the window"},
	RMAShared:            {"MPI_ERR_RMA_SHARED", "memory cannot be shared"},
	RMASync:              {"MPI_ERR_RMA_SYNC", "wrong window synchronisation"},
	Service:              {"MPI_ERR_SERVICE", "service name not published"},
	Size:                 {"MPI_ERR_SIZE", "invalid size"},
	Spawn:                {"MPI_ERR_SPAWN", "spawning failed"},
	UnsupportedDatarep:   {"MPI_ERR_UNSUPPORTED_DATAREP", "unsupported data representation"},
	UnsupportedOperation: {"MPI_ERR_UNSUPPORTED_OPERATION", "unsupported operation"},
	Win:                  {"MPI_ERR_WIN", "invalid window"},
	RMAFlavor:            {"MPI_ERR_RMA_FLAVOR", "wrong flavour of window"},
	ProcAborted:          {"MPI_ERR_PROC_ABORTED", "a peer process aborted"},
	ValueTooLarge:        {"MPI_ERR_VALUE_TOO_LARGE", "value too large"},
	Session:              {"MPI_ERR_SESSION", "invalid session"},
	Errhandler:           {"MPI_ERR_ERRHANDLER", "invalid error handler"},
	ABI:                  {"MPI_ERR_ABI", "binary interface error"},
	ProcFailed:           {"MPIX_ERR_PROC_FAILED", "a process has failed"},
	ProcFailedPending:    {"MPIX_ERR_PROC_FAILED_PENDING", "a process has failed that could have matched the receive"},
	Revoked:              {"MPIX_ERR_REVOKED", "the communicator has been revoked"},
	ToolCannotInit:       {"MPI_T_ERR_CANNOT_INIT", "the tool interface cannot be initialised"},
	ToolNotAccessible:    {"MPI_T_ERR_NOT_ACCESSIBLE", "not accessible now"},
	ToolNotInitialized:   {"MPI_T_ERR_NOT_INITIALIZED", "the tool interface is not initialised"},
	ToolNotSupported:     {"MPI_T_ERR_NOT_SUPPORTED", "not supported"},
	ToolMemory:           {"MPI_T_ERR_MEMORY", "out of memory"},
	ToolInvalid:          {"MPI_T_ERR_INVALID", "invalid use of the tool interface"},
	ToolInvalidIndex:     {"MPI_T_ERR_INVALID_INDEX", "invalid index"},
	ToolInvalidItem:      {"MPI_T_ERR_INVALID_ITEM", "invalid item"},
	ToolInvalidSession:   {"MPI_T_ERR_INVALID_SESSION", "invalid performance session"},
	ToolInvalidHandle:    {"MPI_T_ERR_INVALID_HANDLE", "invalid tool handle"},
	ToolInvalidName:      {"MPI_T_ERR_INVALID_NAME", "no such name"},
	ToolOutOfHandles:     {"MPI_T_ERR_OUT_OF_HANDLES", "no more handles"},
	ToolOutOfSessions:    {"MPI_T_ERR_OUT_OF_SESSIONS", "no more performance sessions"},
	ToolSetNotNow:        {"MPI_T_ERR_CVAR_SET_NOT_NOW", "the variable cannot be set now"},
	ToolSetNever:         {"MPI_T_ERR_CVAR_SET_NEVER", "the variable can never be set"},
	ToolNoWrite:          {"MPI_T_ERR_PVAR_NO_WRITE", "the variable cannot be written or reset"},
	ToolNoStartStop:      {"MPI_T_ERR_PVAR_NO_STARTSTOP", "the variable cannot be started or stopped"},
	ToolNoAtomic:         {"MPI_T_ERR_PVAR_NO_ATOMIC", "the variable cannot be read and reset atomically"},
}
