package datatype

import "mpigo/internal/gpu"

// A Stage packs or unpacks a buffer in device memory piece by piece, and does only one of the two.
// It reads ahead, or writes behind, in pinned chunks: the device copies one while the host works on the other.
type Stage struct {
	buffer         Buffer
	end            int  // of the packed bytes that will be asked for
	current, other part // the other has no chunk if the pool had none to spare
	unwritten      bool // the current part has bytes that the device has not been told of
}

// A part is a range of the packed form in a chunk.
type part struct {
	chunk      *gpu.Chunk
	start, end int
}

func (p *part) holds(offset int) bool { return p.start <= offset && offset < p.end }

// NewStage returns a stage for a marked buffer's packed bytes before end, or nil if there is no
// pinned memory to spare. Pack and Unpack work without.
func (b Buffer) NewStage(end int) *Stage {
	chunk := b.Device().SpareChunk()
	if chunk == nil {
		return nil
	}
	s := b.stageIn(chunk, 0, end)
	return &s
}

func (b Buffer) stageIn(chunk *gpu.Chunk, start, end int) Stage {
	s := Stage{buffer: b, end: end, current: part{chunk: chunk}}
	if end-start > gpu.ChunkSize {
		s.other.chunk = b.Device().SpareChunk()
	}
	return s
}

// moveStaged packs or unpacks part of a buffer in device memory, through pinned chunks.
func (b Buffer) moveStaged(packed []byte, offset int, unpack bool) {
	s := b.stageIn(b.Device().Chunk(), offset, offset+len(packed))
	defer s.Close()
	if unpack {
		s.Unpack(packed, offset)
	} else {
		s.Pack(packed, offset)
	}
}

// Pack is the buffer's Pack, and is fastest if each call goes on where the last ended.
func (s *Stage) Pack(dst []byte, offset int) {
	for len(dst) > 0 {
		if !s.current.holds(offset) {
			s.advance(offset)
		}
		p := &s.current
		p.chunk.Fence.Wait()
		n := copy(dst, p.chunk.Bytes[offset-p.start:p.end-p.start])
		dst, offset = dst[n:], offset+n
	}
}

// advance makes the current part hold offset, and the other what follows.
func (s *Stage) advance(offset int) {
	if s.other.holds(offset) {
		s.current, s.other = s.other, s.current
	} else {
		s.startMove(&s.current, offset, min(offset+gpu.ChunkSize, s.end), false)
	}
	if next := s.current.end; s.other.chunk != nil && next < s.end {
		s.startMove(&s.other, next, min(next+gpu.ChunkSize, s.end), false)
	}
}

// startMove has the device begin on a part, which holds nothing if that fails.
func (s *Stage) startMove(p *part, start, end int, unpack bool) {
	p.chunk.Fence.Wait()
	p.start, p.end = 0, 0
	defer func() { p.chunk.Fence = s.buffer.Device().Fence() }() // a failure may leave some copies running
	s.buffer.startMove(p.chunk.Address(), start, end-start, unpack)
	p.start, p.end = start, end
}

// Unpack is the buffer's Unpack, but the bytes are sure to be there only after Close.
func (s *Stage) Unpack(src []byte, offset int) {
	for len(src) > 0 {
		p := &s.current
		if offset != p.end || p.end-p.start == gpu.ChunkSize {
			s.flush()
		}
		if !s.unwritten {
			p.chunk.Fence.Wait()
			p.start, p.end, s.unwritten = offset, offset, true
		}
		n := copy(p.chunk.Bytes[p.end-p.start:], src)
		p.end += n
		src, offset = src[n:], offset+n
	}
}

func (s *Stage) flush() {
	if !s.unwritten {
		return
	}
	s.unwritten = false
	s.startMove(&s.current, s.current.start, s.current.end, true)
	if s.other.chunk != nil {
		s.current, s.other = s.other, s.current
	}
}

// Close waits until the device has done all its copies, and gives the chunks back.
func (s *Stage) Close() {
	defer s.current.chunk.Release()
	if s.other.chunk != nil {
		defer s.other.chunk.Release()
	}
	s.flush()
}
