package cuda

// #include "calls.h"
import "C"

import (
	"fmt"

	"mpigo/internal/gpu"
)

// A driver is a gpu.Driver, where its methods are described.
type driver struct {
	err error

	retainPrimary, releasePrimary, identify function
	newStream, copy, copyRows               function
	newEvent, record, query, await          function
	pin, unpin, allocate, free, available   function
	export, open, close                     function
}

type word = C.uintptr_t

func (f *function) errorOf(status C.int) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("%s failed with %s (%d)", f.name, C.GoString(C.mpigo_cuda_error_name(status)), status)
}

// call calls a function that has no result.
func (f *function) call(context gpu.Context, a, b, c, d word) error {
	return f.errorOf(C.mpigo_cuda_call(word(context), f.address, C.MPIGO_CUDA_NO_RESULT, a, b, c, d).status)
}

// result calls a function that has a result and then one argument.
func (f *function) result(context gpu.Context, a word) (uintptr, error) {
	r := C.mpigo_cuda_call(word(context), f.address, C.MPIGO_CUDA_RESULT_FIRST, a, 0, 0, 0)
	return uintptr(r.word), f.errorOf(r.status)
}

func (d *driver) Check() error { return d.err }

func (d *driver) Describe(address uintptr) gpu.Allocation {
	a, kind := C.mpigo_cuda_describe(word(address)), gpu.Pinned
	switch {
	case a._type == 0:
		return gpu.Allocation{}
	case a.managed != 0:
		kind = gpu.Managed
	case a._type == C.MPIGO_CU_MEMORYTYPE_DEVICE:
		kind = gpu.Device
	}
	return gpu.Allocation{
		Kind: kind, Exportable: a.exportable != 0 && kind == gpu.Device, Device: int(a.device),
		Context: gpu.Context(a.context), ID: uint64(a.id), Start: uintptr(a.start), Size: int(a.size),
	}
}

func (d *driver) RetainPrimary(device int) (gpu.Context, error) {
	context, err := d.retainPrimary.result(0, word(device))
	return gpu.Context(context), err
}

func (d *driver) ReleasePrimary(device int) { d.releasePrimary.call(0, word(device), 0, 0, 0) }

func (d *driver) Identify(c gpu.Context) (uint64, error) {
	r := C.mpigo_cuda_call(0, d.identify.address, C.MPIGO_CUDA_RESULT_LAST, word(c), 0, 0, 0)
	return uint64(r.word), d.identify.errorOf(r.status)
}

func (d *driver) NewStream(c gpu.Context, ordered bool) (gpu.Stream, error) {
	flags := word(C.MPIGO_CU_STREAM_NON_BLOCKING)
	if ordered {
		flags = C.MPIGO_CU_STREAM_DEFAULT
	}
	stream, err := d.newStream.result(c, flags)
	return gpu.Stream(stream), err
}

func (d *driver) Copy(c gpu.Context, s gpu.Stream, r gpu.Rows) error {
	if r.Count == 1 {
		return d.copy.call(c, word(r.To), word(r.From), word(r.Length), word(s))
	}
	side := func(address uintptr, stride int) C.struct_mpigo_cuda_side {
		return C.struct_mpigo_cuda_side{_type: C.MPIGO_CU_MEMORYTYPE_UNIFIED, device: word(address), pitch: C.size_t(stride)}
	}
	rows := C.struct_mpigo_cuda_copy{from: side(r.From, r.FromStride), to: side(r.To, r.ToStride), width: C.size_t(r.Length), height: C.size_t(r.Count)}
	return d.copyRows.errorOf(C.mpigo_cuda_copy_rows(word(c), d.copyRows.address, rows, word(s)))
}

func (d *driver) NewEvent(c gpu.Context) (gpu.Event, error) {
	event, err := d.newEvent.result(c, C.MPIGO_CU_EVENT_DISABLE_TIMING)
	return gpu.Event(event), err
}

func (d *driver) Record(c gpu.Context, e gpu.Event, s gpu.Stream) error {
	return d.record.call(c, word(e), word(s), 0, 0)
}

func (d *driver) Reached(c gpu.Context, e gpu.Event) (bool, error) {
	status := C.mpigo_cuda_call(word(c), d.query.address, C.MPIGO_CUDA_NO_RESULT, word(e), 0, 0, 0).status
	if status == C.MPIGO_CUDA_ERROR_NOT_READY {
		return false, nil
	}
	return status == 0, d.query.errorOf(status)
}

func (d *driver) Await(c gpu.Context, e gpu.Event) error { return d.await.call(c, word(e), 0, 0, 0) }

func (d *driver) Pin(c gpu.Context, address uintptr, size int) error {
	return d.pin.call(c, word(address), word(size), C.MPIGO_CU_MEMHOSTREGISTER_PORTABLE, 0)
}

func (d *driver) Unpin(c gpu.Context, address uintptr) { d.unpin.call(c, word(address), 0, 0, 0) }

func (d *driver) Allocate(c gpu.Context, size int) (uintptr, error) {
	return d.allocate.result(c, word(size))
}

func (d *driver) Free(c gpu.Context, address uintptr) { d.free.call(c, word(address), 0, 0, 0) }

func (d *driver) Available(c gpu.Context) (int, error) {
	r := C.mpigo_cuda_call(word(c), d.available.address, C.MPIGO_CUDA_TWO_RESULTS, 0, 0, 0, 0)
	return int(r.word), d.available.errorOf(r.status)
}

func (d *driver) Export(c gpu.Context, start uintptr) (gpu.Handle, error) {
	e := C.mpigo_cuda_export(word(c), d.export.address, word(start))
	return goHandle(e.handle), d.export.errorOf(e.status)
}

func (d *driver) Import(c gpu.Context, h gpu.Handle) (uintptr, error) {
	r := C.mpigo_cuda_import(word(c), d.open.address, cHandle(h))
	return uintptr(r.word), d.open.errorOf(r.status)
}

func (d *driver) CloseImport(c gpu.Context, start uintptr) { d.close.call(c, word(start), 0, 0, 0) }
