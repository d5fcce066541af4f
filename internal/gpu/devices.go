// Package gpu reaches CUDA device memory: it tells such memory from the host's, copies it through a
// bounded pool of pinned chunks, and maps it between the processes of a host.
//
// It knows addresses and nothing of datatypes or messages. The driver is behind an interface, whose
// implementation with cgo is package cuda. A copy that the driver refuses panics with a Failure,
// as a copy of host memory does with a fault, and the C bindings turn both into MPI errors.
package gpu

import (
	"cmp"
	"math"
	"sync"
	"sync/atomic"

	"mpigo/internal/mpierr"
	"mpigo/internal/tool"
)

var enabled = tool.Declare(tool.Setting{
	Name: "CUDA", Kind: tool.Boolean, Default: "0", Verbosity: tool.UserDetail, Scope: tool.Constant,
	Help: "Take buffers in CUDA device memory. That has not run on a real GPU.",
})

// Devices is one process's use of its GPUs. Any goroutine may call it. A nil one has no devices.
//
// The dynamic loader raises *loads with each library, on any thread. A search for the driver reads that count first, and
// records it only if it finds none; so while the two are equal, nothing has been loaded since a search that failed.
type Devices struct {
	loads              *uint64       // the Loader's word
	loadsWithoutDriver atomic.Uint64 // a value of it at which the driver was not loaded, or never

	unwatched uint64 // stands in if the Loader has no word; then every buffer costs a look

	loader   Loader
	settings *tool.Settings
	found    atomic.Pointer[Driver]

	mu        sync.Mutex
	queues    map[uint64]*queue // by the context's identity
	primaries map[int]Context   // by device
	retained  []int             // the devices, once for each time that their primary context was
	exports   map[uint64]export // by the allocation's ID
	landings  []*Landing

	pool    pool
	imports imports
}

const never = math.MaxUint64

// New returns the devices that a loader may find, or nil if there is no loader or the settings forbid them.
func New(loader Loader, settings *tool.Settings) *Devices {
	if loader == nil || !settings.Bool(enabled) {
		return nil
	}
	d := &Devices{loader: loader, settings: settings}
	d.loads = cmp.Or(loader.Loads(), &d.unwatched)
	d.loadsWithoutDriver.Store(never)
	d.pool.returned.L = &d.pool.mu
	return d
}

// Absent reports at a glance that the process has no driver, so that all memory is the host's. It is inlined.
func (d *Devices) Absent() bool {
	return d == nil || atomic.LoadUint64(d.loads) == d.loadsWithoutDriver.Load()
}

// AbsentWhile reports whether the process has no driver, to a caller that remembers the answer. That holds while the word has this value.
func (d *Devices) AbsentWhile() (word *uint64, value uint64, absent bool) {
	if d == nil {
		return &neverChanging, neverChanging, true
	}
	loadsWithoutDriver := d.loadsWithoutDriver.Load()
	return d.loads, loadsWithoutDriver, atomic.LoadUint64(d.loads) == loadsWithoutDriver
}

var neverChanging uint64

// driver returns nil while the process has not loaded one.
func (d *Devices) driver() Driver {
	if d.Absent() {
		return nil
	}
	if found := d.found.Load(); found != nil {
		return *found
	}
	return d.lookForDriver()
}

func (d *Devices) lookForDriver() Driver {
	loads := atomic.LoadUint64(d.loads) // before the look, so that a load during it is not missed
	driver := d.loader.Loaded()
	if driver != nil {
		d.found.Store(&driver)
	} else if d.loads != &d.unwatched {
		d.loadsWithoutDriver.Store(loads)
	}
	return driver
}

// Supported reports whether device buffers work. A program may ask before its first call to CUDA has loaded the driver.
func (d *Devices) Supported() bool {
	if driver := d.driver(); driver != nil {
		return driver.Check() == nil
	}
	return d != nil && d.loader.Installed()
}

// Locate returns the device or managed memory at an address, or nil if that is the host's.
func (d *Devices) Locate(address uintptr) *Memory {
	driver := d.driver()
	if driver == nil {
		return nil
	}
	a := driver.Describe(address)
	if a.Kind < Managed {
		return nil
	}
	return &Memory{devices: d, driver: driver, located: a, latest: a}
}

// Unreachable reports whether the host would fault on an address because that is a device's.
func (d *Devices) Unreachable(address uintptr) bool {
	driver := d.driver()
	return driver != nil && driver.Describe(address).Kind == Device
}

// Release gives back what the process holds of the driver's. No transfer may be under way; later ones start afresh.
// Streams and events are left to their contexts, since nothing tells whether the program has destroyed those.
func (d *Devices) Release() {
	driver := d.driver()
	if driver == nil {
		return
	}
	d.imports.closeIdle(driver, 0)
	d.pool.unpin(driver)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.freeLandings(driver)
	for _, device := range d.retained {
		driver.ReleasePrimary(device)
	}
	d.primaries, d.retained, d.exports = nil, nil, nil
}

// A Failure is what a copy panics with when the driver refuses it.
type Failure struct{ Err error }

// Try returns the error of a Failure in f, for work that ends in some other call than its own.
func Try(f func()) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case Failure:
			err = value.Err
		default:
			panic(value)
		}
	}()
	f()
	return nil
}

func must(err error) {
	if err != nil {
		panic(Failure{mpierr.Buffer.New("a buffer in GPU memory cannot be copied: %w", err)})
	}
}

// An ownAllocation is memory of ours in a context that the program may destroy at any time.
type ownAllocation struct {
	context Context
	start   uintptr
	id      uint64
}

func newOwnAllocation(driver Driver, c Context, start uintptr) ownAllocation {
	return ownAllocation{c, start, driver.Describe(start).ID}
}

// exists reports whether the memory, and so its context, is still there.
func (h ownAllocation) exists(driver Driver) bool {
	a := driver.Describe(h.start)
	return a.Kind != Pageable && a.ID == h.id
}
