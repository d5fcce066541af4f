package bind

import (
	"strings"

	"mpigo/capi/abi"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

var _ = onOpen(func(l *Library) {
	l.comms.open(l, commKind, abi.Comms, mpierr.Comm, "communicator")
	l.comms.changed = l.showPlace
	l.groups.open(l, groupKind, abi.Groups, mpierr.Group, "group")
	l.groups.define("MPI_GROUP_EMPTY", l.process.EmptyGroup())
})

func remoteSize(comm *mpi.Comm) (int, error) {
	remote, err := comm.RemoteGroup()
	if err != nil {
		return 0, err
	}
	return remote.Size(), nil
}

// loadRanges decodes an array of triplets.
func loadRanges(address word, n int) []mpi.Range {
	numbers := loadInts(address, "ranges", 3*notNegative(n, "n"))
	ranges := make([]mpi.Range, n)
	for i := range ranges {
		ranges[i] = mpi.Range{First: numbers[3*i], Last: numbers[3*i+1], Stride: numbers[3*i+2]}
	}
	return ranges
}

func loadInts(address word, name string, length int) []int {
	return appendNumbers(make([]int, 0, checkInput(address, name, length, 4)), address, length, false)
}

// notNegative refuses a negative number that is not a count of items in a buffer, and returns any other.
func notNegative(n int, name string) int {
	if n < 0 {
		refuse(mpierr.Arg, "%s is %d; it cannot be negative", name, n)
	}
	return n
}

// objectName returns as much of a name as an object keeps.
func (l *Library) objectName(name string) string {
	return strings.TrimRight(name[:min(len(name), l.limit(abi.MaxObjectName)-1)], " ")
}

// storeName stores an object's name, and returns its length.
func (l *Library) storeName(address word, name string) int {
	return storeString(nonNull(address, "for the name"), l.limit(abi.MaxObjectName), name)
}

func (l *Library) limit(size abi.Constant) int { return size.Values[l.abi] }

func commName(comm *mpi.Comm) string {
	if comm == nil {
		return "MPI_COMM_NULL"
	}
	return comm.Name()
}

func (l *Library) typeName(t *datatype.Type) string {
	if t == nil {
		return "MPI_DATATYPE_NULL"
	}
	return l.process.TypeName(t)
}

// constructWith runs a constructor that is given the handler for its communicator.
func constructWith(handler *mpierr.Handler, construct func() (*mpi.Comm, error)) (*mpi.Comm, error) {
	if err := checkErrhandler(mpierr.Comm, handler); err != nil {
		return nil, err
	}
	comm, err := construct()
	if comm != nil {
		comm.SetErrhandler(handler)
	}
	return comm, err
}
