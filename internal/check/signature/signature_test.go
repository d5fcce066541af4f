package signature

import (
	"testing"

	"mpigo/internal/check/wire"
	"mpigo/internal/datatype"
)

func structOf(types ...*datatype.Type) *datatype.Type {
	var ones, places []int
	for i := range types {
		ones, places = append(ones, 1), append(places, 16*i)
	}
	t, _ := datatype.Struct(ones, places, types)
	return t
}

func TestCompare(t *testing.T) {
	i, f := datatype.Int, datatype.Float
	const agree = -1
	for _, c := range []struct {
		sent, received *datatype.Type
		bytes, offset  int
	}{
		{i, structOf(i, i, i), 1 << 40, agree},
		{i, structOf(i, i, f), 8, agree},
		{i, structOf(i, i, f), 12, 8},
		{structOf(i, f), structOf(i, f, i, f), 1 << 40, agree},
		{structOf(i, f), structOf(i, f, i), 1 << 40, 12},
		{datatype.FloatInt, structOf(f, i), 80, agree},
		{datatype.TwoInt, i, 80, agree},
		{structOf(i, f), datatype.Packed, 80, agree},
		{datatype.Packed, f, 80, agree},
		{datatype.Byte, i, 4, 0},
		{f, i, 0, agree},
		{structOf(datatype.Int32, f), i, 8, 4},
	} {
		var w wire.Writer
		Of(c.sent).Write(&w)
		sent, received, offset := Read(&wire.Reader{Bytes: w.Bytes}), Of(c.received), agree
		if d := Compare(sent, received, c.bytes); d != nil {
			offset = d.Offset
		}
		if offset != c.offset {
			t.Errorf("%s into %s: they differ at %d; want %d", sent.Describe(c.bytes), received.Describe(c.bytes), offset, c.offset)
		}
	}
}
