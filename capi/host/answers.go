package host

// #include "call.h"
// static struct mpigo_state *state(void) { return &mpigo_state; }
import "C"

import (
	"sync/atomic"
	"unsafe"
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
type Place C.struct_mpigo_place

// IndexBits is how many of a handle's low bits C takes for its index.
const IndexBits = C.MPIGO_PAGE_BITS + C.MPIGO_SLOT_BITS

type page [1 << C.MPIGO_SLOT_BITS]Place

// pages keeps alive what C points to.
var pages []*page

// PredefinedPlace returns the place for one of the two predefined communicators.
func PredefinedPlace(i int) *Place { return (*Place)(&state.predefined[i]) }

// PlaceAt returns the place for the communicator with this index. One thread at a time may call it.
func PlaceAt(index int) *Place {
	for len(pages) <= index>>C.MPIGO_SLOT_BITS {
		p := new(page)
		atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&state.places[len(pages)])), uintptr(unsafe.Pointer(p)))
		pages = append(pages, p)
	}
	return &pages[index>>C.MPIGO_SLOT_BITS][index%len(page{})]
}

// Set lets C answer for a handle.
func (p *Place) Set(handle uintptr, rank, size int) {
	p.rank, p.size = C.int(rank), C.int(size)
	atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&p.comm)), handle)
}

// Clear sends the calls with its handle to Go again.
func (p *Place) Clear() { atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&p.comm)), 0) }
