package host

// #include "call.h"
// static struct mpigo_state *state(void) { return &mpigo_state; }
import "C"

import (
	"sync/atomic"
	"unsafe"

	"mpigo/internal/shmem"
)

var state = C.state()

// A Phase is how far the world model has come, which C reports without crossing.
type Phase int32

// The phases after the first.
const (
	Initialized Phase = C.MPIGO_INITIALIZED
	Finalized   Phase = C.MPIGO_FINALIZED
)

// SetPhase tells C of a new phase.
func SetPhase(p Phase) { atomic.StoreInt32((*int32)(unsafe.Pointer(&state.phase)), int32(p)) }

// SetHandleMask says which bits of a word are a handle. Call it before a Place is set.
func SetHandleMask(mask uintptr) { state.handle_mask = C.word(mask) }

// ShowEveryCall sends to Go also the calls that C could answer from a Place.
func ShowEveryCall() { atomic.StoreInt32((*int32)(unsafe.Pointer(&state.traced)), 1) }

// A Place holds a communicator's rank and size, where C reads them.
//
// Go writes one inside the gate, and C reads it on any thread with no lock. The handle is stored last, and cleared
// before the slot is used again, so a reader that finds its own handle there has that communicator's numbers.
type Place C.struct_mpigo_place

// IndexBits is how many of a handle's low bits C takes for its index.
const IndexBits = C.MPIGO_PAGE_BITS + C.MPIGO_SLOT_BITS

const pageLength = 1 << C.MPIGO_SLOT_BITS

// pagesOf keeps alive what C points to.
type pagesOf[T any] []*[pageLength]T

var (
	places   pagesOf[Place]
	measures pagesOf[Measures]
)

// at makes the pages up to an index, and enters them in C's directory. One thread at a time may call it.
func (pages *pagesOf[T]) at(index int, directory unsafe.Pointer) *T {
	for len(*pages) <= index/pageLength {
		page := new([pageLength]T)
		atomic.StoreUintptr(&(*[1 << C.MPIGO_PAGE_BITS]uintptr)(directory)[len(*pages)], uintptr(unsafe.Pointer(page)))
		*pages = append(*pages, page)
	}
	return &(*pages)[index/pageLength][index%pageLength]
}

// PredefinedPlace returns the place for one of the two predefined communicators.
func PredefinedPlace(i int) *Place { return (*Place)(&state.predefined[i]) }

// PlaceAt returns the place for the communicator with this index.
func PlaceAt(index int) *Place { return places.at(index, unsafe.Pointer(&state.places)) }

// Set lets C answer for a handle.
func (p *Place) Set(handle uintptr, rank, size int) {
	p.rank, p.size = C.int(rank), C.int(size)
	atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&p.comm)), handle)
}

// Clear sends the calls with its handle to Go again.
func (p *Place) Clear() { atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&p.comm)), 0) }

// Measures hold a datatype's size and bounds, where C reads them with no lock. The handle is stored last,
// so a reader that finds its own handle there has that datatype's numbers.
type Measures C.struct_mpigo_measures

// NamedMeasures returns those for a predefined datatype with this hash, which may be another's too.
func NamedMeasures(hash uint8) *Measures { return (*Measures)(&state.named[hash]) }

// MeasuresAt returns those for the datatype with this index.
func MeasuresAt(index int) *Measures { return measures.at(index, unsafe.Pointer(&state.measures)) }

// Set lets C answer for a handle, or with 0 for none.
func (m *Measures) Set(handle uintptr, size, lb, extent int) {
	m.size, m.lb, m.extent = C.int64_t(size), C.int64_t(lb), C.int64_t(extent)
	shmem.Publish((*atomic.Uint64)(unsafe.Pointer(&m.datatype)), uint64(handle))
}
