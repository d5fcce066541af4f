package host

/*
#include "heap.h"

static int any_freed(void) { return __atomic_load_n(&mpigo_freed_blocks, __ATOMIC_RELAXED); }
static int watch_heap(int allocators) {
	if (allocators) mpigo_watch_allocators();
	return any_freed();
}
static word poisoned(word function, word start, word size) { return ((word (*)(word, word))function)(start, size); }
*/
import "C"

import "sync"

// A Block is memory that the program has allocated.
type Block struct {
	Start, Size int
	Procedure   string  // that has made it, or freed it
	From        uintptr // the return address of that call
}

var allocatorNames = [...]string{
	C.MPIGO_MALLOC: "malloc", C.MPIGO_CALLOC: "calloc", C.MPIGO_REALLOC: "realloc", C.MPIGO_FREE: "free",
	C.MPIGO_POSIX_MEMALIGN: "posix_memalign", C.MPIGO_ALIGNED_ALLOC: "aligned_alloc", C.MPIGO_MEMALIGN: "memalign",
	C.MPIGO_ALLOC_MEM: "MPI_Alloc_mem", C.MPIGO_FREE_MEM: "MPI_Free_mem",
}

func blockOf(b C.struct_mpigo_block) (Block, bool) {
	return Block{int(b.start), int(b.size), allocatorNames[b.procedure], uintptr(b.caller)}, b.size > 0
}

// WatchHeap follows the allocations of all libraries that are loaded by now, and calls freed with each block that
// FindBlock has returned and the program has freed since. One thread at a time may call it.
func WatchHeap(freed func(Block)) {
	allocators := C.int(1)
	if Sanitized() { // that knows the heap already, and would take our records for references to its blocks
		allocators = 0
	}
	for more := C.watch_heap(allocators) != 0; more; {
		var b Block
		b, more = blockOf(C.mpigo_take_freed_block())
		if more {
			freed(b)
		}
	}
}

// FindBlock returns the block that holds an address.
func FindBlock(address int) (Block, bool) { return blockOf(C.mpigo_find_block(C.word(address))) }

// NoteAllocMem has a block of MPI_Alloc_mem followed like one of the heap.
func NoteAllocMem(start, size, from uintptr) {
	C.mpigo_add_block(C.word(start), C.word(size), C.MPIGO_ALLOC_MEM, C.word(from))
}

// NoteFreeMem marks a block of MPI_Alloc_mem as freed.
func NoteFreeMem(start, from uintptr) {
	C.mpigo_remove_block(C.word(start), C.MPIGO_FREE_MEM, C.word(from))
}

var regionIsPoisoned = sync.OnceValue(func() uintptr { return Lookup("libasan.so", "__asan_region_is_poisoned") })

// Sanitized reports whether the program has AddressSanitizer.
func Sanitized() bool { return regionIsPoisoned() != 0 }

// Poisoned returns the first of so many bytes that AddressSanitizer forbids, or 0. The program must be Sanitized.
func Poisoned(start, size int) int {
	return int(C.poisoned(C.word(regionIsPoisoned()), C.word(start), C.word(size)))
}
