package tcp

import (
	"encoding/binary"
	"errors"
	"fmt"

	"mpigo/provider"
)

// After the greetings a connection carries records:
//
//	length of the frame (4 bytes), length of the body (4), the frame, the body
//
// A record with neither is a farewell: if the connection ends right after it, all is well. A body whose
// length has lentBit set is answered, once it has been read, with a receipt: a record with that bit alone.
const (
	prefixSize = 8
	maxFrame   = 64<<10 + 128 // 64K of data and the engine's header
	lentBit    = 1 << 31
)

var receipt = [prefixSize]byte{prefixSize - 1: lentBit >> 24}

func putPrefix(record []byte, frame, body int, lent bool) {
	if lent {
		body |= lentBit
	}
	binary.LittleEndian.PutUint64(record, uint64(body)<<32|uint64(frame))
}

// A decoder turns one connection's bytes, cut anywhere, back into frames and bodies.
type decoder struct {
	peer     int
	partial  []byte // the start of a record, up to the end of its frame
	body     int    // bytes of a body that are still to come
	lent     bool   // that body is
	farewell bool   // the last record, receipts apart, was one

	receiptsOwed int
	loans        int // bodies that this end has lent, and has no receipt for
}

// missing returns how many more bytes the prefix or else the frame at the start of record needs.
// It is not positive if both are there.
func missing(record []byte) (int, error) {
	if len(record) < prefixSize {
		return prefixSize - len(record), nil
	}
	frame, body := binary.LittleEndian.Uint32(record), binary.LittleEndian.Uint32(record[4:])&^lentBit
	if frame > maxFrame || body > provider.MaxBody || frame == 0 && body != 0 {
		return 0, fmt.Errorf("it sent a malformed record (a frame of %d bytes and a body of %d)", frame, body)
	}
	return prefixSize + int(frame) - len(record), nil
}

// feed hands sink all that data, which is aligned to 8, completes. It reports whether sink wants more.
func (d *decoder) feed(data []byte, sink provider.Sink) (more bool, err error) {
	more = true
	for at := 0; at < len(data); {
		rest := data[at:]
		if d.body > 0 {
			n := min(d.body, len(rest))
			d.advance(n)
			at += n
			more = sink.(provider.BodySink).DeliverBody(d.peer, rest[:n]) && more
			continue
		}
		record, used, err := d.next(rest, at%8 == 0)
		if err != nil {
			return false, err
		}
		at += used
		switch {
		case record == nil:
		case [prefixSize]byte(record) != receipt:
			body := binary.LittleEndian.Uint32(record[4:])
			d.body, d.lent, d.farewell = int(body&^lentBit), body >= lentBit, len(record) == prefixSize
			more = (d.farewell || sink.Deliver(d.peer, record[prefixSize:])) && more
		case d.loans == 0:
			return false, errors.New("it sent a receipt for nothing")
		default:
			d.loans--
			more = sink.(provider.BodySink).Returned(d.peer) && more
		}
	}
	return more, nil
}

// advance notes that n bytes of the body have been read.
func (d *decoder) advance(n int) {
	d.body -= n
	if d.body == 0 && d.lent {
		d.lent = false
		d.receiptsOwed++
	}
}

// next takes bytes towards the next prefix and frame, and returns those if they are now whole.
// They stay where they are if they can.
func (d *decoder) next(data []byte, aligned bool) (record []byte, used int, err error) {
	if len(d.partial) == 0 && aligned {
		if n, err := missing(data); err == nil && n <= 0 {
			return data[:len(data)+n], len(data) + n, nil
		}
	}
	if d.partial == nil {
		d.partial = make([]byte, 0, 64)
	}
	for {
		n, err := missing(d.partial)
		switch {
		case err != nil:
			return nil, 0, err
		case n == 0:
			record, d.partial = d.partial, d.partial[:0]
			return record, used, nil
		case used == len(data):
			return nil, used, nil
		}
		n = min(n, len(data)-used)
		d.partial = append(d.partial, data[used:used+n]...)
		used = used + n
	}
}

// finished reports whether the connection may end here.
func (d *decoder) finished() bool { return d.farewell && len(d.partial) == 0 }
