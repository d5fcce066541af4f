// Package datatype describes where data lies in memory. Slices need none of it: mpi.TypeOf derives their types.
//
// It is for data with gaps, such as a column of a matrix. Make a [Type] with a constructor, commit it,
// and put it into a [Buffer] from mpi.BufferOf. A type needs no freeing.
package datatype
