// Package abi describes the three binary interfaces that one libmpi.so serves, as data.
//
// The runtime numbers its constants as the standard ABI does, so a table's first column is
// also the runtime's value.
package abi

import (
	"math"

	"mpigo/internal/mpierr"
)

// An ABI is a binary interface.
type ABI int

// The binary interfaces.
const (
	Standard ABI = iota
	MPICH        // also Intel MPI's
	OpenMPI
	Count
)

// Names are what users call the ABIs.
var Names = [Count]string{"standard", "mpich", "openmpi"}

// Sonames are the libraries by which a process shows that it was linked for an ABI.
var Sonames = [Count][]string{{"libmpi_abi.so.1"}, {"libmpi.so.12", "libmpich.so.12"}, {"libmpi.so.40"}}

func (a ABI) String() string { return Names[a] }

// HandleSize returns the bytes that a handle of a type takes.
func (a ABI) HandleSize(t *HandleType) int {
	if a == MPICH && t != Files {
		return 4
	}
	return 8
}

// A StatusLayout gives the offsets in an MPI_Status.
type StatusLayout struct {
	Size, Source, Tag, Error uintptr
	Private                  uintptr // 8 bytes, aligned to 4 only
}

// StatusLayouts holds each ABI's.
var StatusLayouts = [Count]StatusLayout{
	Standard: {Size: 32, Source: 0, Tag: 4, Error: 8, Private: 16},
	MPICH:    {Size: 20, Source: 8, Tag: 12, Error: 16, Private: 0},
	OpenMPI:  {Size: 24, Source: 0, Tag: 4, Error: 8, Private: 16},
}

// Absent stands for the value of a constant that an ABI lacks.
const Absent = math.MinInt

// Values holds a number for each ABI.
type Values [Count]int

// A Constant is a named integer.
type Constant struct {
	Name   string
	Values Values
}

// A Family is the constants that may stand in one sort of argument.
type Family struct {
	Noun      string
	Class     mpierr.Class // raised for a value outside it
	Shape     Shape
	Constants []Constant
}

// A Shape says which values a family has beside its constants.
type Shape int

// The shapes.
const (
	Closed Shape = iota // none
	Open                // any other number, which stands for itself
	Flags               // the constants or-ed together
)

// Translate returns the value in ABI to that means what value does in ABI from.
func (f *Family) Translate(value int, from, to ABI) (translated int, ok bool) {
	if f.Shape == Flags {
		for _, c := range f.Constants {
			if value&c.Values[from] != 0 {
				value, translated = value&^c.Values[from], translated|c.Values[to]
			}
		}
		return translated, value == 0
	}
	ok = f.Shape == Open
	for i := range f.Constants {
		values := &f.Constants[i].Values
		if values[from] == value {
			return values[to], values[to] != Absent
		}
		ok = ok && values[to] != value
	}
	return value, ok
}
