package survival

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAMessageIsReadWholeOrNotAtAll(t *testing.T) {
	want := message{report, 1 << 63, closing, Vote{Flags: [2]int32{-1, 5}, Failed: []int{0, 70000}, Acknowledged: []int{70000}, settled: 3}}
	encoded := want.encode()
	if got, ok := decode(encoded); !ok || !cmp.Equal(got, want, cmp.AllowUnexported(message{}, Vote{})) {
		t.Errorf("got %+v", got)
	}
	for length := range encoded {
		if got, ok := decode(encoded[:length]); ok {
			t.Errorf("the first %d bytes read as %+v", length, got)
		}
	}
}
