package mpi

import (
	"cmp"
	"slices"

	"mpigo/runtime/mpierr"
)

// SendValue sends one value of any type that encoding/gob takes, such as a string, a map or a struct with slices in it.
func SendValue[T any](c *Comm, value T, dest, tag int) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return Send(c, data, dest, tag)
}

// RecvValue receives what SendValue sent. From ProcNull comes the zero value.
func RecvValue[T any](c *Comm, source, tag int) (value T, status Status, err error) {
	data, status, err := RecvNew[byte](c, source, tag)
	if err == nil && source != ProcNull {
		value, err = decode[T](data, status.Source)
	}
	return value, status, err
}

// In the collectives below, a value that cannot be encoded travels as its error, so that nobody is left waiting.

// BcastValue returns root's value to every rank. The others' values are ignored.
func BcastValue[T any](c *Comm, value T, root int) (T, error) {
	var data []byte
	var refusal error
	if isRoot(c, root) {
		data, refusal = encode(value)
	}
	length := []int{len(data)}
	if err := Bcast(c, length, root); err != nil || root == ProcNull {
		return value, err
	}
	if isRoot(c, root) {
		return value, cmp.Or(Bcast(c, data, root), refusal)
	}
	data = make([]byte, length[0])
	if err := Bcast(c, data, root); err != nil {
		return value, err
	}
	return decode[T](data, root)
}

// GatherValue returns all ranks' values to root, in the order of the ranks, and nil to the others.
func GatherValue[T any](c *Comm, value T, root int) ([]T, error) {
	data, refusal := encode(value)
	var lengths []int
	if isRoot(c, root) {
		lengths = make([]int, peers(c))
	}
	if err := Gather(c, []int{len(data)}, lengths, root); err != nil {
		return nil, err
	}
	all := make([]byte, sum(lengths))
	if err := cmp.Or(Gatherv(c, data, all, lengths, root), refusal); err != nil {
		return nil, err
	}
	return decodeEach[T](all, lengths)
}

// AllgatherValue is a GatherValue to every rank.
func AllgatherValue[T any](c *Comm, value T) ([]T, error) {
	data, refusal := encode(value)
	lengths := make([]int, peers(c))
	if err := Allgather(c, []int{len(data)}, lengths); err != nil {
		return nil, err
	}
	all := make([]byte, sum(lengths))
	if err := cmp.Or(Allgatherv(c, data, all, lengths), refusal); err != nil {
		return nil, err
	}
	return decodeEach[T](all, lengths)
}

// ScatterValue returns to each rank its one of root's values. The others' values are ignored.
func ScatterValue[T any](c *Comm, values []T, root int) (value T, err error) {
	var all []byte
	var lengths []int
	var refusal error
	if isRoot(c, root) {
		all, lengths, refusal = encodeEach(values, peers(c))
	}
	length := []int{0}
	if err := Scatter(c, lengths, length, root); err != nil {
		return value, err
	}
	data := make([]byte, length[0])
	if err := cmp.Or(Scatterv(c, all, lengths, data, root), refusal); err != nil || root < 0 {
		return value, err
	}
	return decode[T](data, root)
}

func encodeEach[T any](values []T, ranks int) (all []byte, lengths []int, err error) {
	if len(values) != ranks {
		err = mpierr.Count.New("there are %d values for %d ranks", len(values), ranks)
		return slices.Repeat(encodeError(err), ranks), slices.Repeat([]int{len(encodeError(err))}, ranks), err
	}
	for _, value := range values {
		data, refusal := encode(value)
		all, lengths, err = append(all, data...), append(lengths, len(data)), cmp.Or(err, refusal)
	}
	return all, lengths, err
}

func decodeEach[T any](all []byte, lengths []int) (values []T, err error) {
	for rank, length := range lengths {
		value, err := decode[T](all[:length], rank)
		if err != nil {
			return nil, err
		}
		values, all = append(values, value), all[length:]
	}
	return values, nil
}

func isRoot(c *Comm, root int) bool { return root == Root || !c.IsInter() && root == c.Rank() }

func peers(c *Comm) int {
	if remote, err := c.RemoteGroup(); err == nil {
		return remote.Size()
	}
	return c.Size()
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}
