package ofi

// #include <stdlib.h>
// #include "calls.h"
import "C"

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

const (
	contextSize  = C.CONTEXT_SIZE
	mostReceives = C.RECEIVES

	again         = -int(unix.EAGAIN)
	failureQueued = -C.OFI_EAVAIL

	remoteRead  = C.OFI_REMOTE_READ
	remoteWrite = C.OFI_REMOTE_WRITE
	localRead   = C.OFI_READ
)

// An endpoint is libfabric's objects, and the buffers that it is given. Results of type int are libfabric's.
type endpoint struct {
	c *C.struct_endpoint
	offering
	library *library

	memory  []byte // mapped, so that only what is touched costs anything
	stride  int
	buffers []buffer
	region  *region // of memory
	lastKey uint64
}

// A buffer is an operation's context, and room for one message.
type buffer struct {
	context uintptr
	message []byte
	index   int

	// While it is being sent, or lends its context to RMA:
	link   *link
	length int
	fetch  *fetch
	letter []byte          // the part of message that goes into a mailbox, or nil
	to     provider.Region // where
}

type region = C.struct_ofi_fid_mr

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
}

func (l *library) open(o offering, peers, buffers, messageSize int) (*endpoint, error) {
	e := &endpoint{c: (*C.struct_endpoint)(C.calloc(1, C.sizeof_struct_endpoint)), offering: o, library: l}
	var err error
	if result := C.mpigo_ofi_open(&l.c, e.c, o.c, C.size_t(peers), C.size_t(4*buffers)); result != 0 {
		err = fmt.Errorf("%w%s", l.explain(int(result)), e.lockedLimitHint())
	} else {
		err = e.makeBuffers(buffers, messageSize)
	}
	e.offering.c = nil
	if err != nil {
		e.close()
		return nil, fmt.Errorf("%s on %s: %w", o.provider, o.domain, err)
	}
	return e, nil
}

func (e *endpoint) makeBuffers(count, messageSize int) (err error) {
	e.stride, e.c.message_size = (contextSize+messageSize+63)&^63, C.size_t(messageSize)
	e.memory, err = mapMemory(count * e.stride)
	if err != nil {
		return err
	}
	for i := range count {
		memory := e.memory[i*e.stride:]
		e.buffers = append(e.buffers, buffer{context: addressOf(memory), message: memory[contextSize:][:messageSize], index: i})
	}
	if e.registerLocal {
		e.region, err = e.register(e.memory, C.OFI_SEND|C.OFI_RECV)
		if err != nil {
			return fmt.Errorf("%w%s", err, e.lockedLimitHint())
		}
		e.c.desc = e.region.mem_desc
	}
	return nil
}

func (e *endpoint) closeAtExit(wanted bool) {
	if wanted {
		C.mpigo_ofi_close_at_exit(e.c)
	} else {
		C.mpigo_ofi_close_at_exit(nil)
	}
}

func (e *endpoint) close() {
	C.mpigo_ofi_close_at_exit(nil)
	for _, object := range []unsafe.Pointer{unsafe.Pointer(e.c.ep), unsafe.Pointer(e.region), unsafe.Pointer(e.c.cq),
		unsafe.Pointer(e.c.av), unsafe.Pointer(e.c.domain), unsafe.Pointer(e.c.fabric)} {
		C.mpigo_ofi_close(object)
	}
	C.free(unsafe.Pointer(e.c))
	unix.Munmap(e.memory)
}

// bufferOf returns the buffer with this context, or nil: an injected message has none.
func (e *endpoint) bufferOf(context C.uintptr_t) *buffer {
	if offset := uintptr(context) - addressOf(e.memory); offset < uintptr(len(e.memory)) {
		return &e.buffers[uint32(offset)/uint32(e.stride)]
	}
	return nil
}

func (e *endpoint) name() (string, error) {
	address := make([]byte, 512)
	length := C.size_t(len(address))
	if result := C.mpigo_ofi_name(e.c, unsafe.Pointer(&address[0]), &length); result != 0 {
		return "", e.library.explain(int(result))
	}
	return string(address[:length]), nil
}

func (e *endpoint) insert(address string) (uint64, error) {
	var handle C.uint64_t
	padded := append([]byte(address), make([]byte, 512)...) // libfabric reads as much as it expects
	if result := C.mpigo_ofi_insert(e.c, unsafe.Pointer(&padded[0]), &handle); result != 0 {
		return 0, e.library.explain(int(result))
	}
	return uint64(handle), nil
}

// register asks for a key that strangers cannot guess; a provider may choose its own instead.
func (e *endpoint) register(data []byte, access uint64) (*region, error) {
	e.lastKey = e.lastKey*6364136223846793005 + 1442695040888963407
	key, bind := e.lastKey, C.int(0)
	if e.keySize > 0 && e.keySize < 8 {
		key &= 1<<(8*e.keySize) - 1
	}
	if e.bindRegions {
		bind = 1
	}
	var r *region
	if result := C.mpigo_ofi_register(e.c, C.uintptr_t(addressOf(data)), C.size_t(len(data)), C.uint64_t(access), C.uint64_t(key), bind, &r); result != 0 {
		return nil, fmt.Errorf("registering %d bytes: %w", len(data), e.library.explain(int(result)))
	}
	return r, nil
}

// nameOf returns how peers address the start of registered data.
func (e *endpoint) nameOf(r *region, data []byte) provider.Region {
	if e.virtualAddresses {
		return provider.Region{Address: uint64(addressOf(data)), Key: uint64(r.key)}
	}
	return provider.Region{Key: uint64(r.key)}
}

func deregister(r *region) { C.mpigo_ofi_close(unsafe.Pointer(r)) }

// repost has the next poll offer a buffer for receiving.
func (e *endpoint) repost(b *buffer) {
	e.c.unposted[e.c.unposted_count] = C.uintptr_t(b.context)
	e.c.unposted_count++
}

// poll returns how many operations have completed, or failureQueued, or an error.
func (e *endpoint) poll() int { return int(C.mpigo_ofi_poll(e.c)) }

func (e *endpoint) completed(i int) (b *buffer, length int) {
	return e.bufferOf(e.c.completed[i].op_context), int(e.c.completed[i].len)
}

func (e *endpoint) failed() (*buffer, error) {
	return e.bufferOf(e.c.failed.op_context), e.library.explain(-int(e.c.failed.err))
}

func (e *endpoint) inject(b *buffer, to uint64) int {
	return int(C.mpigo_ofi_inject(e.c, C.uintptr_t(b.context), C.size_t(b.length), C.uint64_t(to)))
}

func (e *endpoint) send(b *buffer, to uint64) int {
	return int(C.mpigo_ofi_send(e.c, C.uintptr_t(b.context), C.size_t(b.length), C.uint64_t(to)))
}

func (e *endpoint) transmit(b *buffer, to uint64) int {
	return int(C.mpigo_ofi_transmit(e.c, C.uintptr_t(b.context), C.size_t(b.length), C.uint64_t(to)))
}

func (e *endpoint) injectWrite(data []byte, peer uint64, to provider.Region) int {
	return int(C.mpigo_ofi_inject_write(e.c, C.uintptr_t(addressOf(data)), C.size_t(len(data)),
		C.uint64_t(peer), C.uint64_t(to.Address), C.uint64_t(to.Key)))
}

// write starts an RMA write, where local memory needs no registering.
func (e *endpoint) write(b *buffer, data []byte, peer uint64, to provider.Region) int {
	return int(C.mpigo_ofi_write(e.c, C.uintptr_t(b.context), C.uintptr_t(addressOf(data)), C.size_t(len(data)),
		C.uint64_t(peer), C.uint64_t(to.Address), C.uint64_t(to.Key)))
}

// read starts an RMA read. local covers into, if that needs registering.
func (e *endpoint) read(b *buffer, into []byte, local *registration, from, address, key uint64) int {
	var desc unsafe.Pointer
	if local != nil {
		desc = local.region.mem_desc
	}
	return int(C.mpigo_ofi_read(e.c, C.uintptr_t(b.context), C.uintptr_t(addressOf(into)), C.size_t(len(into)), desc,
		C.uint64_t(from), C.uint64_t(address), C.uint64_t(key)))
}
