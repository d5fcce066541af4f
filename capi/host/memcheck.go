package host

/*
#include <stdint.h>

// Valgrind takes these rotations, which change nothing, for a request whose words rax points to.
static void hide_from_memcheck(uintptr_t start, uintptr_t length) {
#ifdef __x86_64__
	enum { NO_ADDRESS_ERRORS_IN_RANGE = 0x4d43000e };
	volatile uintptr_t request[6] = {NO_ADDRESS_ERRORS_IN_RANGE, start, length};
	uintptr_t answer = 0;
	__asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
	                 : "+d"(answer) : "a"(request) : "cc", "memory");
#endif
}
*/
import "C"

import "reflect"

// hideHeapFromMemcheck is for a program under Valgrind. Memcheck marks what a goroutine's stack leaves behind as inaccessible.
// Go reuses that memory for objects, some of which C code reads, such as the arguments of a user's operation.
func hideHeapFromMemcheck() {
	const arena, reach = 64 << 20, 64 << 30 // the heap grows upwards from its first arena
	inHeap := reflect.ValueOf(make(chan int)).Pointer()
	C.hide_from_memcheck(C.uintptr_t(inHeap&^(arena-1)-arena), reach)
}
