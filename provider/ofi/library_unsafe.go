package ofi

// #cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter -Werror
// #cgo LDFLAGS: -ldl -lm -lpthread
// #include <stdlib.h>
// #include "calls.h"
import "C"

import (
	"errors"
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// A library is a loaded libfabric. It is never unloaded.
type library struct{ c C.struct_library }

// keepingProcessState runs f and then puts back the signal handlers and the floating-point state, which
// libfabric's providers and the libraries that they link change as they start.
func keepingProcessState(f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	saved := (*C.struct_surroundings)(C.calloc(1, C.sizeof_struct_surroundings))
	defer C.free(unsafe.Pointer(saved))
	C.mpigo_ofi_save(saved)
	defer C.mpigo_ofi_restore(saved)
	f()
}

func load(path string) (*library, error) {
	l, text := new(library), C.CString(path)
	defer C.free(unsafe.Pointer(text))
	if why := C.mpigo_ofi_load(&l.c, text); why != nil {
		return nil, fmt.Errorf("cannot load libfabric (%s); install it, name it in MPIGO_OFI_LIBRARY, or choose from the providers shm and tcp", C.GoString(why))
	}
	return l, nil
}

func (l *library) version() string {
	v := C.mpigo_ofi_version(&l.c)
	return fmt.Sprintf("libfabric %d.%d", v>>16, v&0xffff)
}

// explain returns the error of a negative result.
func (l *library) explain(result int) error {
	return errors.New(C.GoString(C.mpigo_ofi_strerror(&l.c, C.int(-result))))
}

// An offering is one way in which libfabric could open an endpoint.
type offering struct {
	c                *C.struct_ofi_info
	provider, domain string
	address          netip.Addr // if it is an IP address
	rma              bool       // with keys that fit a provider.Region
	polledProgress   bool       // data moves only within our calls
	orderedWrites    bool       // neither a send nor a write overtakes a write
	sharedReceives   bool       // all connections take from one queue of buffers

	injectSize, maxMessage int
	sends, receives        int // that may be outstanding
	keySize                int

	registerLocal, virtualAddresses, bindRegions bool
}

// overStream reports whether a pair's writes and messages go through one socket, in order, as the ranks poll.
func (o offering) overStream() bool {
	core, _, _ := strings.Cut(o.provider, ";")
	return o.rma && o.orderedWrites && o.polledProgress && !o.registerLocal && (core == "tcp" || core == "net")
}

// wantsMailboxes reports whether this is the tcp of libfabric 1.17, which later versions have replaced.
func (l *library) wantsMailboxes(o offering) bool {
	return o.overStream() && o.provider == "tcp;ofi_rxm" && C.mpigo_ofi_version(&l.c) == 1<<16|17
}

// widenInjection asks for all that tcp can inject. ofi_rxm offers that less its own header, which a write does without.
func (o *offering) widenInjection() {
	o.injectSize = max(o.injectSize, 128)
	o.c.tx_attr.inject_size = C.size_t(o.injectSize)
}

func describe(c *C.struct_ofi_info) offering {
	const afterWrite = C.OFI_ORDER_SAW | C.OFI_ORDER_WAW
	mode := c.domain_attr.mr_mode
	o := offering{c: c, provider: C.GoString(c.fabric_attr.prov_name), domain: C.GoString(c.domain_attr.name),
		rma:            c.caps&C.OFI_RMA != 0 && c.domain_attr.mr_key_size <= 8 && mode&C.OFI_MR_RAW == 0,
		orderedWrites:  c.tx_attr.msg_order&c.rx_attr.msg_order&afterWrite == afterWrite && c.ep_attr.max_order_waw_size >= longestRead,
		polledProgress: c.domain_attr.data_progress == C.OFI_PROGRESS_MANUAL,
		injectSize:     int(c.tx_attr.inject_size), maxMessage: int(min(c.ep_attr.max_msg_size, 1<<62)),
		sends: int(c.tx_attr.size), receives: int(c.rx_attr.size), keySize: int(c.domain_attr.mr_key_size),
		registerLocal: mode&C.OFI_MR_LOCAL != 0, virtualAddresses: mode&C.OFI_MR_VIRT_ADDR != 0, bindRegions: mode&C.OFI_MR_ENDPOINT != 0}
	if c.src_addr != nil && c.addr_format >= C.OFI_SOCKADDR && c.addr_format <= C.OFI_SOCKADDR_IN6 {
		switch raw := C.GoBytes(c.src_addr, C.int(c.src_addrlen)); len(raw) {
		case 16:
			o.address = netip.AddrFrom4([4]byte(raw[4:]))
		case 28:
			o.address = netip.AddrFrom16([16]byte(raw[8:]))
		}
	}
	return o
}

// find returns libfabric's offerings of reliable datagrams, best first, from the named provider
// if there is a name. They are valid until free is called.
func (l *library) find(name string, rma, remote bool) (found []offering, free func()) {
	hints := C.mpigo_ofi_new_info(&l.c)
	defer C.mpigo_ofi_free_info(&l.c, hints)
	hints.caps, hints.mode = C.OFI_MSG|C.OFI_SEND|C.OFI_RECV, C.OFI_CONTEXT|C.OFI_CONTEXT2
	if rma {
		hints.caps |= C.OFI_RMA | C.OFI_READ | C.OFI_REMOTE_READ | C.OFI_WRITE | C.OFI_REMOTE_WRITE
	}
	if remote {
		hints.caps |= C.OFI_REMOTE_COMM
	}
	hints.ep_attr._type = C.OFI_EP_RDM
	hints.tx_attr.msg_order, hints.rx_attr.msg_order = C.OFI_ORDER_SAS, C.OFI_ORDER_SAS
	domain := hints.domain_attr
	domain.threading, domain.resource_mgmt, domain.data_progress = C.OFI_THREAD_DOMAIN, C.OFI_RM_ENABLED, C.OFI_PROGRESS_MANUAL
	domain.mr_mode = C.OFI_MR_LOCAL | C.OFI_MR_VIRT_ADDR | C.OFI_MR_ALLOCATED | C.OFI_MR_PROV_KEY | C.OFI_MR_ENDPOINT | C.OFI_MR_RAW
	if name != "" {
		hints.fabric_attr.prov_name = C.CString(name) // freed with the hints
	}
	list := C.mpigo_ofi_find(&l.c, hints, 0)
	for c := list; c != nil; c = c.next {
		found = append(found, describe(c))
	}
	return found, func() { C.mpigo_ofi_free_info(&l.c, list) }
}

// providers returns the names of the providers that libfabric could use here, or else, since
// FI_PROVIDER hides the others from that list, of those that it was built with.
func (l *library) providers() string {
	found, free := l.find("", false, false)
	defer free()
	var names []string
	for _, o := range found {
		names = append(names, o.provider)
	}
	if len(names) == 0 {
		list := C.mpigo_ofi_find(&l.c, nil, C.OFI_PROV_ATTR_ONLY)
		defer C.mpigo_ofi_free_info(&l.c, list)
		for c := list; c != nil; c = c.next {
			if name := C.GoString(c.fabric_attr.prov_name); !strings.HasPrefix(name, "ofi_") && !strings.HasPrefix(name, "off_") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
