package bind

import (
	"strconv"
	"strings"
	"sync/atomic"

	"mpigo/capi/abi"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// fortranRegistration records the calls that describe a Fortran compiler. The predefined datatypes
// never change, so the first of each succeeds only if it agrees with them.
type fortranRegistration struct{ info, booleans atomic.Bool }

func (l *Library) abiVersion() (major, minor int) {
	if l.abi != abi.Standard {
		return -1, -1
	}
	return 1, 0
}

func abiInfo() *info.Info {
	return info.Of("mpi_aint_size", "8", "mpi_count_size", "8", "mpi_offset_size", "8")
}

// fortranInfo calls a type unsupported if the caller's ABI has no handle for it.
func (l *Library) fortranInfo() *info.Info {
	sizes := map[string]int{}
	for _, t := range datatype.AllPredefined() {
		sizes[strings.ToLower(t.String())] = t.Size()
	}
	for _, h := range abi.Datatypes.Handles {
		if l.abi == abi.OpenMPI && h.OpenMPI == "" {
			delete(sizes, strings.ToLower(h.Name))
		}
	}
	described := info.New()
	for name := range strings.FieldsSeq("logical integer real double_precision") {
		described.Set("mpi_"+name+"_size", strconv.Itoa(sizes["mpi_"+name]))
	}
	for name := range strings.FieldsSeq(`logical1 logical2 logical4 logical8 logical16 integer1 integer2 integer4 integer8
		integer16 real2 real4 real8 real16 complex4 complex8 complex16 complex32 double_complex`) {
		described.Set("mpi_"+name+"_supported", strconv.FormatBool(sizes["mpi_"+name] > 0))
	}
	return described
}

func (l *Library) setFortranInfo(given *info.Info) error {
	known := l.fortranInfo()
	for _, key := range known.Keys() {
		ours, _ := known.Get(key)
		if theirs, ok := given.Get(key); ok && strings.HasSuffix(key, "_size") && strings.TrimSpace(theirs) != ours {
			return mpierr.ABI.New("%s cannot be %s; it is fixed at %s", key, theirs, ours)
		}
	}
	if l.world.fortran.info.Swap(true) {
		return mpierr.ABI.New("the properties of Fortran's types have already been set")
	}
	return nil
}

// logicalBytes returns the memory of a Fortran LOGICAL.
func logicalBytes(address word, name string, size int) []*byte {
	if size <= 0 || size > 16 || size&(size-1) != 0 {
		refuse(mpierr.Arg, "logical_size is %d; a LOGICAL has 1, 2, 4, 8 or 16 bytes", size)
	}
	bytes := make([]*byte, size)
	for i := range bytes {
		bytes[i] = at[byte](nonNull(address, name) + word(i))
	}
	return bytes
}

func storeFortranBooleans(size int, trueAt, falseAt word) {
	truths, falsehoods := logicalBytes(trueAt, "logical_true", size), logicalBytes(falseAt, "logical_false", size)
	for i := range size {
		*truths[i], *falsehoods[i] = byte(truth(i == 0)), 0
	}
}

func (l *Library) setFortranBooleans(size int, trueAt, falseAt word) error {
	truths, falsehoods := logicalBytes(trueAt, "logical_true", size), logicalBytes(falseAt, "logical_false", size)
	for i := range size {
		if *truths[i] != byte(truth(i == 0)) || *falsehoods[i] != 0 {
			return mpierr.ABI.New("Fortran's .TRUE. and .FALSE. are fixed at 1 and 0")
		}
	}
	if l.world.fortran.booleans.Swap(true) {
		return mpierr.ABI.New("the values of Fortran's .TRUE. and .FALSE. have already been set")
	}
	return nil
}
