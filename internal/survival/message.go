package survival

import (
	"encoding/binary"

	"mpigo/internal/engine"
)

// A message is about one context.
type message struct {
	kind    kind
	context uint64
	number  int // of an agreement, or the tag of a collective call
	vote    Vote
}

type kind uint8

const (
	revocation kind = iota
	breakage        // collective calls fail, from the numbered one on
	absence         // the sender of either is to pass it on by another way

	report   // a subtree's vote
	question // has the receiver decided?
	decision
)

func (m *message) encode() []byte {
	v := &m.vote
	b := binary.LittleEndian.AppendUint64([]byte{byte(m.kind)}, m.context)
	for _, list := range [][]int{{m.number, v.settled, int(v.Flags[0]), int(v.Flags[1])}, v.Failed, v.Acknowledged} {
		b = binary.AppendVarint(b, int64(len(list)))
		for _, n := range list {
			b = binary.AppendVarint(b, int64(n))
		}
	}
	return b
}

func decode(b []byte) (m message, ok bool) {
	const headSize = 9
	if len(b) < headSize {
		return m, false
	}
	m.kind, m.context = kind(b[0]), binary.LittleEndian.Uint64(b[1:])
	var numbers []int
	for b = b[headSize:]; len(b) > 0; {
		n, size := binary.Varint(b)
		if size <= 0 {
			return m, false
		}
		numbers, b = append(numbers, int(n)), b[size:]
	}
	var lists [3][]int
	for i := range lists {
		if len(numbers) == 0 || uint(numbers[0]) >= uint(len(numbers)) {
			return m, false
		}
		end := 1 + numbers[0]
		lists[i], numbers = numbers[1:end:end], numbers[end:]
	}
	fixed := lists[0]
	if len(fixed) != 4 {
		return m, false
	}
	m.number = fixed[0]
	m.vote = Vote{settled: fixed[1], Flags: [2]int32{int32(fixed[2]), int32(fixed[3])}, Failed: lists[1], Acknowledged: lists[2]}
	return m, true
}

// A message goes in pieces that fit any link. The first byte of each says whether it is the last.
const (
	pieceSize             = 1900
	morePieces, lastPiece = 0, 1
)

func (s *Service) send(to *engine.Peer, m message) {
	b := m.encode()
	for ; len(b) > pieceSize; b = b[pieceSize:] {
		s.engine.Post(to, engine.SurvivalChannel, []byte{morePieces}, b[:pieceSize])
	}
	s.engine.Post(to, engine.SurvivalChannel, []byte{lastPiece}, b)
}

// receivePiece drops what makes no sense.
func (s *Service) receivePiece(from *engine.Peer, piece []byte) {
	if len(piece) == 0 {
		return
	}
	whole := append(s.arriving[from], piece[1:]...)
	if piece[0] == morePieces {
		s.arriving[from] = whole
		return
	}
	delete(s.arriving, from)
	switch m, ok := decode(whole); {
	case !ok:
	case m.kind == absence:
		s.onAbsence(from, m.context)
	case m.kind < absence:
		s.onNotice(from, m)
	default:
		s.onAgreementMessage(from, m)
	}
}
