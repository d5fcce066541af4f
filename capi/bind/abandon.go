package bind

import (
	"errors"
	"slices"
	"strings"

	"mpigo/internal/file"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/rma"
)

// An interruption is the error of a call that a panic has cut short: a decoder's refusal, or a fault.
type interruption struct {
	error
	refused bool
}

func (i interruption) Unwrap() error { return i.error }

var windowMakers = []string{"MPI_Win_create", "MPI_Win_allocate", "MPI_Win_allocate_shared", "MPI_Win_create_dynamic"}

// releaseOthers does for an interrupted call what its other ranks would wait for in vain.
func releaseOthers(p *procedure, owner mpierr.Owner, err error) {
	cut, interrupted := errors.AsType[interruption](err)
	if !interrupted {
		return
	}
	name := strings.TrimSuffix(p.name, "_c")
	switch owner := owner.(type) {
	case *mpi.Comm:
		switch {
		case !cut.refused:
			owner.AbandonCollective(err)
		case slices.Contains(windowMakers, name):
			rma.Refuse(owner, err)
		case name == "MPI_File_open":
			file.RefuseOpen(owner, err)
		default:
			owner.RefuseCollective(name, err)
		}
	case *rma.Win:
		if name == "MPI_Win_fence" && cut.refused {
			owner.RefuseFence(err)
		}
	case *file.File:
		if access, ok := collectiveAccess(name); ok && cut.refused {
			owner.Refuse(access, err)
		} else if name == "MPI_File_set_view" && cut.refused {
			owner.RefuseView(err)
		}
	}
}

func collectiveAccess(name string) (access file.CollectiveAccess, ok bool) {
	name = strings.TrimSuffix(name, "_begin")
	return file.CollectiveAccess{
		Writes: strings.Contains(name, "write"), Ordered: strings.HasSuffix(name, "_ordered"), Nonblocking: strings.HasPrefix(name, "MPI_File_i"),
	}, strings.HasSuffix(name, "_all") || strings.HasSuffix(name, "_ordered")
}
