// Package cuda calls the CUDA driver of a process that has loaded it, for package gpu. It is not linked with the driver.
package cuda

// #cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
// #cgo LDFLAGS: -ldl
// #include "calls.h"
import "C"

import (
	"fmt"
	"sync"
	"syscall"
	"unsafe"

	"mpigo/internal/gpu"
)

// A Loader is the gpu.Loader of this process.
type Loader struct {
	mu     sync.Mutex
	driver *driver
}

// Loads returns the dynamic loader's count of the libraries that it has ever loaded.
func (*Loader) Loads() *uint64 { return (*uint64)(unsafe.Pointer(C.mpigo_cuda_loads())) }

// Installed looks for the kernel's device: NVIDIA's own, or that of Windows under WSL.
func (*Loader) Installed() bool {
	return syscall.Access("/dev/nvidiactl", 0) == nil || syscall.Access("/usr/lib/wsl/lib/libcuda.so.1", 0) == nil
}

// Loaded returns the driver if the process has loaded it.
func (l *Loader) Loaded() gpu.Driver {
	library := C.mpigo_cuda_loaded()
	if library == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.driver == nil {
		l.driver = bind(library)
	}
	if C.mpigo_cuda_functions.attributes == 0 {
		return nil
	}
	return l.driver
}

// A function is one of the driver's.
type function struct {
	name    string
	address C.uintptr_t
}

func bind(library unsafe.Pointer) *driver {
	d := new(driver)
	find := func(name string) function {
		address := C.mpigo_cuda_symbol(library, (*C.char)(unsafe.Pointer(unsafe.StringData(name+"\x00"))))
		if address == 0 {
			d.err = fmt.Errorf("the CUDA driver has no %s; install one for CUDA 12 or later", name)
		}
		return function{name, address}
	}
	C.mpigo_cuda_functions = C.struct_mpigo_cuda_functions{
		push:         find("cuCtxPushCurrent_v2").address,
		pop:          find("cuCtxPopCurrent_v2").address,
		capture_mode: find("cuThreadExchangeStreamCaptureMode").address,
		attributes:   find("cuPointerGetAttributes").address,
		error_name:   find("cuGetErrorName").address,
	}
	version := find("cuDriverGetVersion")
	d.retainPrimary, d.releasePrimary = find("cuDevicePrimaryCtxRetain"), find("cuDevicePrimaryCtxRelease_v2")
	d.identify, d.newStream = find("cuCtxGetId"), find("cuStreamCreate")
	d.copy, d.copyRows = find("cuMemcpyAsync"), find("cuMemcpy2DAsync_v2")
	d.newEvent, d.record = find("cuEventCreate"), find("cuEventRecord")
	d.query, d.await = find("cuEventQuery"), find("cuEventSynchronize")
	d.pin, d.unpin = find("cuMemHostRegister_v2"), find("cuMemHostUnregister")
	d.allocate, d.free, d.available = find("cuMemAlloc_v2"), find("cuMemFree_v2"), find("cuMemGetInfo_v2")
	d.export, d.open, d.close = find("cuIpcGetMemHandle"), find("cuIpcOpenMemHandle_v2"), find("cuIpcCloseMemHandle")
	if d.err == nil {
		_, d.err = version.result(0, 0) // the toolkit's stub, which is only for linking, fails this
	}
	return d
}

func goHandle(h C.struct_mpigo_cuda_handle) gpu.Handle { return *(*gpu.Handle)(unsafe.Pointer(&h)) }

func cHandle(h gpu.Handle) C.struct_mpigo_cuda_handle {
	return *(*C.struct_mpigo_cuda_handle)(unsafe.Pointer(&h))
}
