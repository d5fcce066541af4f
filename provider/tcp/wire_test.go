package tcp

import (
	"bytes"
	"fmt"
	"net/netip"
	"reflect"
	"testing"
)

// A transcript records what a decoder finds, in a form that does not depend on how bodies are cut.
type transcript struct {
	drain
	bytes.Buffer
}

func (s *transcript) Deliver(_ int, frame []byte) bool {
	fmt.Fprintf(s, "<%q at %d>", frame, reflect.ValueOf(frame).Pointer()%8)
	return true
}

func (s *transcript) DeliverBody(_ int, piece []byte) bool {
	s.Write(piece)
	return true
}

func decode(stream []byte, cut int) string {
	var d decoder
	var s transcript
	for piece := make([]byte, max(cut, 16)); len(stream) > 0; {
		n := copy(piece[:cut], stream)
		if _, err := d.feed(piece[:n], &s); err != nil {
			return s.String() + " malformed"
		}
		stream = stream[n:]
	}
	return fmt.Sprint(s.String(), " ", d.finished())
}

func record(frame, body string) string {
	prefix := make([]byte, prefixSize)
	putPrefix(prefix, len(frame), len(body), false)
	return string(prefix) + frame + body
}

func TestDecoding(t *testing.T) {
	for stream, want := range map[string]string{
		record("abc", "") + record("de", "body") + record("", ""): `<"abc" at 0><"de" at 0>body true`,
		record("", "") + record("abc", ""):                        `<"abc" at 0> false`,
		record("", "") + "\x01":                                   ` false`,
		record("a", "") + record("", "headless"):                  `<"a" at 0> malformed`,
		record("a", "") + string(receipt[:]):                      `<"a" at 0> malformed`,
		"\xff\xff\xff\xff\x00\x00\x00\x00":                        ` malformed`,
	} {
		if got := decode([]byte(stream), 1000); got != want {
			t.Errorf("%q: got %s, want %s", stream, got, want)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for cut := range uint8(12) {
		f.Add([]byte(record("abc", "")+record("0123456789", "a body")+record("", "")+record("x", "y")+"\x01\x00\x00\x00\xff\xff\xff\xff"), cut)
	}
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		if whole, pieces := decode(stream, len(stream)+1), decode(stream, int(cut)+1); whole != pieces {
			t.Errorf("whole: %s\nin pieces: %s", whole, pieces)
		}
	})
}

func FuzzCard(f *testing.F) {
	f.Add(Card{ID: ID{1, 2}, HostName: "node7", Port: 9, Addresses: []netip.Addr{loopback, netip.IPv6Loopback()}}.Append(nil))
	f.Add(bytes.Repeat([]byte{0xff}, 60))
	f.Fuzz(func(t *testing.T, b []byte) {
		if card, rest, err := CutCard(b); err == nil && !bytes.Equal(append(card.Append(nil), rest...), b) {
			t.Errorf("%x reads as %+v", b, card)
		}
	})
}
