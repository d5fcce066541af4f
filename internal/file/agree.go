package file

import (
	"bytes"
	"cmp"

	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// A report carries an error to another rank: its class in a byte, then its text.
// An empty one means success.
type report [512]byte

func (r *report) encode(err error) []byte {
	if err == nil {
		return nil
	}
	r[0] = byte(mpierr.ClassOf(err))
	return r[:1+copy(r[1:], err.Error())]
}

func (r *report) decode(length, rank int) error {
	if length == 0 {
		return nil
	}
	return mpierr.Class(r[0]).New("%s (on rank %d of the file's group)", bytes.TrimRight(r[1:length], "\x00"), rank)
}

// agree returns an error on all ranks if any brings one. It synchronises like a barrier.
func (f *File) agree(err error) error { return f.agreeOn("", 0, err) }

// agreeOn returns an error on all ranks if any brings one, or if they give different values for the named argument.
func (f *File) agreeOn(argument string, value int, err error) error {
	// The largest complement is the complement of the smallest.
	votes := []int{value, ^value, ^f.comm.Size()}
	if err != nil {
		votes[2] = ^f.comm.Rank()
	}
	if err := f.comm.Allreduce(mpi.InPlace, datatype.Of(votes), reduce.Max); err != nil {
		return err
	}
	if failed := ^votes[2]; failed < f.comm.Size() {
		r := new(report)
		r.encode(err)
		lost := f.comm.Bcast(datatype.OfBytes(r[:]), failed)
		return cmp.Or(err, lost, r.decode(len(r), failed))
	}
	if votes[0] != ^votes[1] {
		return mpierr.NotSame.New("the ranks give different values as the %s for %q", argument, f.storage.name)
	}
	return nil
}

// A verdict tells all ranks of a collective access whether one has failed: it is the highest of their votes.
// A vote is 0, or a rank above the class of its error.
type verdict [1]int

const classBits = 16

// of returns the buffer with this rank's vote.
func (v *verdict) of(a *access) datatype.Buffer {
	v[0] = 0
	if a.err != nil {
		v[0] = a.file.comm.Rank()<<classBits | int(mpierr.ClassOf(a.err))
	}
	return datatype.Of(v[:])
}

// applyVerdict gives an access the verdict's error, or that of the vote itself, unless it has its own.
func (a *access) applyVerdict(v *verdict, voteErr error) {
	a.err = cmp.Or(a.err, voteErr)
	if a.err == nil && v[0] != 0 {
		class := mpierr.Class(v[0] & (1<<classBits - 1))
		a.err = class.New("rank %d of the file's group has failed in this collective access to %q", v[0]>>classBits, a.file.storage.name)
	}
}

// broadcast gives every rank rank 0's value.
func (f *File) broadcast(value *int) error {
	cell := []int{*value}
	err := f.comm.Bcast(datatype.Of(cell), 0)
	*value = cell[0]
	return err
}
