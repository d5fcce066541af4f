package file

import "mpigo/internal/datatype"

// stageSize keeps converted data in a core's cache until the system call has copied it. It is
// also short enough that one rank converts while another has the kernel's lock on the file.
const stageSize = 256 << 10

// A stream is a user's buffer as the bytes that it has in the file, taken or given in order.
// Unless those bytes are the buffer's memory, they pass through a stage of bounded size.
type stream struct {
	buffer    datatype.Buffer
	converter datatype.Converter
	converts  bool
	direct    []byte // the buffer's memory, if it needs no stage
	pool      *bufferPool

	size, done int // in the file's representation
	stage      []byte
	held       []byte // of the stage: converted but not yet taken, or given but less than an element
}

// open returns the stream's length.
func (s *stream) open(b datatype.Buffer, r *datatype.Representation, pool *bufferPool) (size int, err error) {
	*s = stream{buffer: b, pool: pool, size: b.Size()}
	if r == datatype.Native {
		s.direct, _ = b.Contiguous()
		return s.size, nil
	}
	s.converter, err = r.Converter(b)
	if err == nil {
		s.size, s.converts = s.converter.Size(), true
	}
	return s.size, err
}

func (s *stream) close() {
	if s.stage != nil {
		s.pool.put(s.stage)
		s.stage = nil
	}
}

// moved returns how much has been taken or given, in bytes of memory.
func (s *stream) moved() int {
	if s.converts {
		return s.converter.NativeBytes(s.done)
	}
	return s.done
}

// inPlace returns a part of the stream if it can be read or written where it is, or else nil.
func (s *stream) inPlace(offset, length int) []byte {
	if s.direct == nil {
		return nil
	}
	return s.direct[offset : offset+length]
}

func (s *stream) needStage() {
	if s.stage == nil {
		s.stage = s.pool.get(min(s.size, stageSize))
	}
}

// widen makes room for an element of a user's representation that is longer than the stage.
func (s *stream) widen() { s.stage = append(s.stage, make([]byte, len(s.stage))...) }

// next takes some more bytes, which stay valid until the next call. Unless they are converted, it takes at most so many.
func (s *stream) next(most int) (data []byte, err error) {
	if s.direct != nil {
		data = s.direct[s.done:][:min(most, s.size-s.done)]
		s.done += len(data)
		return data, nil
	}
	s.needStage()
	n := min(len(s.stage), s.size-s.done)
	if !s.converts {
		n = min(n, most)
		s.buffer.Pack(s.stage[:n], s.done)
	} else {
		n, err = s.converter.Encode(s.stage, s.done)
		if n == 0 && err == nil {
			s.widen()
			return s.next(most)
		}
	}
	s.done += n
	return s.stage[:n], err
}

// fill takes exactly the next bytes that fit dst, which is their own place if they have one.
func (s *stream) fill(dst []byte) (err error) {
	if !s.converts {
		if s.direct == nil {
			s.buffer.Pack(dst, s.done)
		} else {
			touchPages(dst, false) // a message that failed to leave would put the later ones in its place
		}
		s.done += len(dst)
		return nil
	}
	for len(dst) > 0 && err == nil {
		if len(s.held) == 0 {
			s.held, err = s.next(len(dst))
		}
		n := copy(dst, s.held)
		dst, s.held = dst[n:], s.held[n:]
	}
	return err
}

// space returns where some more bytes can be put, for commit. Of the buffer's own memory it gives at most so many.
func (s *stream) space(most int) []byte {
	if s.direct != nil {
		return s.direct[s.done:][:min(most, s.size-s.done)]
	}
	s.needStage()
	if len(s.held) == len(s.stage) {
		s.widen()
	}
	return s.stage[len(s.held):min(len(s.stage), s.size-s.done, len(s.held)+most)]
}

// commit gives the first n bytes of the space.
func (s *stream) commit(n int) (err error) {
	switch {
	case s.converts:
		data := s.stage[:len(s.held)+n]
		n, err = s.converter.Decode(data, s.done)
		s.held = s.stage[:copy(s.stage, data[n:])]
	case s.direct == nil:
		s.buffer.Unpack(s.stage[:n], s.done)
	}
	s.done += n
	return err
}

// drain gives the next bytes, which are in their own place if they have one.
func (s *stream) drain(src []byte) (err error) {
	if !s.converts {
		if s.direct == nil {
			s.buffer.Unpack(src, s.done)
		}
		s.done += len(src)
		return nil
	}
	for len(src) > 0 && err == nil {
		n := copy(s.space(len(src)), src)
		src, err = src[n:], s.commit(n)
	}
	return err
}
