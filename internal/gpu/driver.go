package gpu

// A Loader watches for the CUDA driver, which the program may load at any time. It never loads it.
type Loader interface {
	// Loads returns a word that changes whenever the process loads a library, or nil if there is none.
	Loads() *uint64
	// Loaded returns the driver if the process has it, and else nil.
	Loaded() Driver
	// Installed reports whether the host has an NVIDIA GPU.
	Installed() bool
}

// A Driver is the part of CUDA's driver API that is used. Any thread may call it: each method makes
// the context that it is given current, and puts the thread's own back.
type Driver interface {
	// Check returns why the driver can tell device memory from the host's but can do nothing else, or nil.
	Check() error
	// Describe returns the allocation that holds an address.
	Describe(address uintptr) Allocation

	RetainPrimary(device int) (Context, error)
	ReleasePrimary(device int)
	// Identify returns a number that no other context has or will have; a Context itself may be reused.
	Identify(Context) (uint64, error)

	// NewStream returns a stream, whose work follows that of the default stream if it is ordered.
	NewStream(c Context, ordered bool) (Stream, error)
	// Copy starts a copy. If there are several rows, each side lies in one allocation and Pitched holds.
	Copy(Context, Stream, Rows) error
	NewEvent(Context) (Event, error)
	Record(Context, Event, Stream) error
	Reached(Context, Event) (bool, error)
	Await(Context, Event) error

	Pin(c Context, address uintptr, size int) error
	Unpin(c Context, address uintptr)
	Allocate(c Context, size int) (uintptr, error)
	Free(c Context, address uintptr)
	// Available returns how many bytes of the context's device are free.
	Available(Context) (int, error)

	Export(c Context, start uintptr) (Handle, error)
	Import(Context, Handle) (start uintptr, err error)
	CloseImport(c Context, start uintptr)
}

// The driver's handles.
type (
	Context uintptr
	Stream  uintptr
	Event   uintptr
)

// A Handle names an allocation to the other processes of a host.
type Handle [64]byte

// A Kind is a way to allocate memory.
type Kind uint8

// The kinds.
const (
	Pageable Kind = iota // unknown to the driver
	Pinned
	Managed
	Device
)

// An Allocation is what the driver knows of a range of addresses. For Pageable memory it is all zero.
type Allocation struct {
	Kind       Kind
	Exportable bool // false of managed, stream-ordered and cuMemMap memory
	Device     int
	Context    Context // 0 if the memory belongs to the device and to no context
	ID         uint64  // never reused in this process, as addresses are
	Start      uintptr
	Size       int
}

// room returns how many bytes of the allocation lie from an address on: 0 if that is outside.
func (a *Allocation) room(address uintptr) int {
	if address-a.Start >= uintptr(a.Size) {
		return 0
	}
	return a.Size - int(address-a.Start)
}

// Rows are Count pieces of Length bytes to copy, a stride apart on each side.
type Rows struct {
	To, From             uintptr
	ToStride, FromStride int
	Length, Count        int
}

// longestPitch is CU_DEVICE_ATTRIBUTE_MAX_PITCH, which is the same on all devices.
const longestPitch = 1<<31 - 1

// Pitched reports whether the driver takes these strides in one copy.
func (r Rows) Pitched() bool {
	return min(r.ToStride, r.FromStride) >= r.Length && max(r.ToStride, r.FromStride) <= longestPitch
}

func (r Rows) reversed() Rows {
	return Rows{r.From, r.To, r.FromStride, r.ToStride, r.Length, r.Count}
}
