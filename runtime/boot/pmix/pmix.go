// Package pmix joins a job whose launcher speaks PMIx: Open MPI's mpirun, or srun --mpi=pmix.
// It opens the system's libpmix when asked to join, and needs nothing of it to build.
package pmix

// #include <stdlib.h>
// #include "calls.h"
import "C"

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"unsafe"

	"mpigo/internal/boot"
	"mpigo/internal/tool"
)

const wholeJob = C.MPIGO_PMIX_WHOLE_JOB

type client struct {
	self  C.mpigo_pmix_process
	place boot.Place
}

// Join connects to the launcher's PMIx server.
func Join(settings *tool.Settings) (boot.Job, error) {
	if problem := C.mpigo_pmix_load(cString(settings.Text(boot.PMIxLibrary))); problem != nil {
		return nil, fmt.Errorf("the launcher speaks PMIx, but %s; install libpmix, name it in %s, or use mpigo's mpiexec or srun --mpi=pmi2",
			C.GoString(problem), boot.PMIxLibrary.Variable())
	}
	var self C.mpigo_pmix_process
	if err := check("Init", C.mpigo_pmix_init(&self)); err != nil {
		return nil, fmt.Errorf("%w; name the launcher's own libpmix in %s, or use mpigo's mpiexec", err, boot.PMIxLibrary.Variable())
	}
	c := &client{self: self}
	rank := int(self.rank)
	c.place = boot.Place{
		Job: C.GoString(&self.job[0]), Rank: rank, Size: c.number(wholeJob, "pmix.job.size"),
		App: c.number(rank, "pmix.appnum"), UniverseSize: c.number(wholeJob, "pmix.univ.size"),
	}
	if rank >= c.place.Size {
		return nil, fmt.Errorf("the launcher's PMIx server gave rank %d of %d", rank, c.place.Size)
	}
	if err := c.findHosts(); err != nil {
		return nil, err
	}
	return c, nil
}

// findHosts asks for names first, because libpmix 4 tells the node id only of the caller's own node.
func (c *client) findHosts() (err error) {
	if c.number(wholeJob, "pmix.local.size") == c.place.Size {
		c.place.Hosts = make([]int, c.place.Size)
		return nil
	}
	for _, key := range []string{"pmix.hname", "pmix.nodeid"} {
		c.place.Hosts, err = boot.NumberHosts(c.place.Size, func(rank int) (string, error) { return c.get(rank, key) })
		if err == nil {
			break
		}
	}
	return err
}

func (c *client) get(rank int, key string) (string, error) {
	owner := C.mpigo_pmix_process{job: c.self.job, rank: C.uint32_t(rank)}
	var text *C.char
	if err := check("Get", C.mpigo_pmix_get(&owner, cString(key), &text)); err != nil {
		return "", err
	}
	defer C.free(unsafe.Pointer(text))
	return C.GoString(text), nil
}

// number returns 0 for what the launcher does not tell.
func (c *client) number(rank int, key string) int {
	text, _ := c.get(rank, key)
	n, _ := strconv.Atoi(text)
	return n
}

func (c *client) Place() boot.Place { return c.place }

func (c *client) Put(key, value string) error {
	text := "." + base64.RawURLEncoding.EncodeToString([]byte(value)) // never empty
	return check("Put", C.mpigo_pmix_put(cString("mpigo."+key), cString(text)))
}

func (c *client) Get(rank int, key string) (string, error) {
	text, err := c.get(rank, "mpigo."+key)
	if err != nil {
		return "", fmt.Errorf("looking up the %s of rank %d: %w", key, rank, err)
	}
	value, err := base64.RawURLEncoding.DecodeString(text[min(1, len(text)):])
	return string(value), err
}

func (c *client) Fence() error     { return check("Fence", C.mpigo_pmix_fence()) }
func (c *client) Abort(status int) { C.mpigo_pmix_abort(C.int(status)) }
func (c *client) Close() error     { return check("Finalize", C.mpigo_pmix_finalize()) }

func check(call string, status C.int) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("PMIx_%s failed: %s", call, C.GoString(C.mpigo_pmix_explain(status)))
}

func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
