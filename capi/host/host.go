// Package host is how Go lives inside a C process: it starts the runtime, carries calls in
// and callbacks out, and asks the dynamic linker about the process. It knows nothing of MPI.
package host

// #cgo CFLAGS: -O2 -Wall -Wextra -Werror -Wno-unused-parameter -fno-stack-protector -fno-omit-frame-pointer
// #cgo LDFLAGS: -ldl -lm -static-libgcc
// #cgo LDFLAGS: -Wl,--wrap=sigaction -Wl,--wrap=pthread_create -Wl,--wrap=x_cgo_mmap -Wl,--wrap=x_cgo_getstackbound
// #include "call.h"
import "C"

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"mpigo/capi/host/resident"
)

// Args are a call's arguments as raw machine words. The upper half of an int's is undefined.
type Args [13]uintptr

// A Call is one call from C. It lives on the caller's stack.
type Call struct {
	Args      Args
	Procedure *Procedure
	Caller    uintptr // the return address in the program
	Result    uintptr
	// Handler, if set, is a C function that is called with pointers to Object and Code after Go has returned.
	Handler, Object uintptr
	Code            int32
	_               int32
}

// The build fails if Call and its C twin differ in size.
var _ [unsafe.Sizeof(Call{})]byte = [C.sizeof_struct_mpigo_call]byte{}

// Return sets the result of the call that the arguments belong to.
func (a *Args) Return(result uintptr) { (*Call)(unsafe.Pointer(a)).Result = result }

// A Procedure identifies an entry point.
type Procedure struct {
	name *C.char
	// Number is for the server to fill in; it starts at 0.
	Number atomic.Uint32
}

// Name returns the procedure's C name.
func (p *Procedure) Name() string { return C.GoString(p.name) }

// A Server runs calls.
type Server struct {
	// General may be called by any number of threads at once.
	General func(*Call)
	// Resident, unless it is nil, gets most calls instead: one at a time, but beside those of General.
	Resident func(*Call)
	// Recover ends a call in which Resident has panicked.
	Recover func(call *Call, value any)
	// Away is called when no call has come for 8 to 16 ms, and Back before the next one is served.
	Away, Back func()
	// Ticks has TickBit set every 8 ms for as long as calls keep coming. It must never be collected.
	Ticks *atomic.Uint32
}

// TickBit is the bit of Server.Ticks that is the host's.
const TickBit = resident.TickBit

var (
	open   func() Server
	opened sync.Once
	server Server
)

// Serve names the function that makes the server, which is called on the first thread that enters.
func Serve(f func() Server) { open = f }

// serve is called from C by its address.
func serve(call *Call) {
	enteredGo()
	server.General(call)
	leavingGo()
}

//export mpigoAdoptThread
func mpigoAdoptThread(threads C.int) {
	enteredGo()
	defer leavingGo()
	// A thread that is back in C keeps its processor for long, so each needs its own; and so do the resident and the collector.
	if int(threads)+3 > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(2 * (int(threads) + 2))
	}
	prepareGoroutine()
	opened.Do(start)
}

func start() {
	hideHeapFromMemcheck()
	server, state.serve = open(), C.word(reflect.ValueOf(serve).Pointer())
	if server.Resident != nil {
		serve := *(*func(unsafe.Pointer))(unsafe.Pointer(&server.Resident)) // a wrapper would cost every call
		recoverCall := func(value any) { server.Recover(currentCall(), value) }
		resident.Start(resident.Hooks{Begin: prepareGoroutine, Wake: enteredGo, Sleep: residentRests, Serve: serve, Recover: recoverCall, Ticks: server.Ticks})
	}
}

// prepareGoroutine makes the calling goroutine fit to run on the program's threads.
func prepareGoroutine() {
	growStack(nil)
	debug.SetPanicOnFault(true)
}

// growStack makes room for the program's signal handlers: one installed without SA_ONSTACK runs on
// whatever stack its thread is using. Entering the function grows the stack to 8 MiB, a thread's
// usual size, for the argument of a call that is never made. Untouched pages cost nothing.
//
//go:noinline
func growStack(never *[5 << 20]byte) {
	if never != nil {
		take(*never)
	}
}

//go:noinline
func take([5 << 20]byte) {}
