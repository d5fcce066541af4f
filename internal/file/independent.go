package file

import "golang.org/x/sys/unix"

const (
	sieveSize = 1 << 20 // the longest range that is read or mapped for the sake of the pieces in it
	// callCost is about how many bytes could be copied in the time of one more system call.
	callCost  = 4 << 10
	fewPieces = 8
)

// manyPieces reports whether it pays to handle a whole range for the sake of so many pieces in it.
func manyPieces(pieces, span int) bool { return pieces > fewPieces+span/callCost }

// run does an access with no help from other ranks.
func (a *access) run() { a.advance(a.size) }

// advance moves about so many more bytes, or all if the access is atomic, and finishes it after the last.
func (a *access) advance(most int) {
	ended := true
	a.try(func() (err error) {
		switch {
		case a.size == 0:
		case a.file.atomic && !a.file.storage.pipe:
			err = a.moveLocked()
		default:
			ended, err = a.move(most)
		}
		return err
	})
	if ended {
		a.finish()
	}
}

func (a *access) moveLocked() error {
	f, kind, position, length := a.file, int16(unix.F_RDLCK), 0, 0
	if a.direction == writing {
		kind = unix.F_WRLCK
	}
	if a.ordered {
		position, length = a.first, a.end-a.first
	}
	f.engine.Gate.Outside(f.atomicTurn.Lock)
	defer f.atomicTurn.Unlock()
	if err := f.storage.lock(kind, position, length); err != nil {
		return err
	}
	defer f.storage.lock(unix.F_UNLCK, position, length)
	_, err := a.move(a.size)
	return err
}

func (a *access) move(most int) (ended bool, err error) {
	for until := a.moved + min(most, a.size-a.moved); a.moved < until; {
		var data []byte
		if a.direction == writing {
			data, err = a.stream.next(until - a.moved)
		} else {
			data = a.stream.space(until - a.moved)
		}
		if err != nil {
			return true, err
		}
		n, err := a.moveThroughView(data, a.start+a.moved)
		if a.direction == reading {
			if err := a.stream.commit(n); err != nil {
				return true, err
			}
		}
		if err != nil || n < len(data) {
			return true, err
		}
		a.moved += n
	}
	return a.moved == a.size, nil
}

// moveThroughView reads or writes data at an offset in the bytes that the view shows.
func (a *access) moveThroughView(data []byte, offset int) (done int, err error) {
	l := &a.view.layout
	if !a.ordered {
		return a.movePieces(data, offset)
	}
	for done < len(data) {
		rest, from := data[done:], offset+done
		first, n := l.at(from), 0
		if l.at(from+len(rest)-1)-first < len(rest) {
			n, err = a.moveRange(rest, first)
		} else {
			rest = rest[:l.before(first+sieveSize, from, from+len(rest))-from]
			n, err = a.moveScattered(rest, from)
		}
		done += n
		if err != nil || n < len(rest) {
			break
		}
	}
	return done, err
}

// moveScattered reads or writes pieces that lie within sieveSize of each other. If they are many, it does so by data sieving.
func (a *access) moveScattered(data []byte, offset int) (int, error) {
	l, f := &a.view.layout, a.file
	first := l.at(offset)
	span := l.at(offset+len(data)-1) + 1 - first
	if !l.worthSieving(offset, len(data), span) {
		return a.movePieces(data, offset)
	}
	if a.direction == writing {
		if f.storage.patch(first, span, data[len(data)-1:], func(window []byte) { l.scatter(window, first, data, offset) }) {
			return len(data), nil
		}
		return a.movePieces(data, offset)
	}
	sieve := f.buffers.get(span)
	defer f.buffers.put(sieve)
	got, err := f.storage.read(sieve, first)
	data = data[:l.before(first+got, offset, offset+len(data))-offset]
	l.gather(sieve, first, data, offset)
	return len(data), err
}

func (a *access) movePieces(data []byte, offset int) (done int, err error) {
	for position, length := range a.view.layout.pieces(offset, len(data)) {
		var n int
		n, err = a.moveRange(data[done:done+length], position)
		done += n
		if err != nil || n < length {
			break
		}
	}
	return done, err
}

func (a *access) moveRange(data []byte, position int) (int, error) {
	if a.direction == writing {
		return a.file.storage.write(data, position)
	}
	return a.file.storage.read(data, position)
}

// A bufferPool keeps a file's working memory from call to call. Threads that are in system
// calls at once each have their own.
type bufferPool struct{ spare [][]byte }

func (p *bufferPool) get(size int) (buffer []byte) {
	if last := len(p.spare) - 1; last >= 0 {
		buffer, p.spare = p.spare[last], p.spare[:last]
	}
	return resized(buffer, size)
}

func (p *bufferPool) put(buffer []byte) { p.spare = append(p.spare, buffer) }

// resized returns a buffer of this size with any contents, in the old one's memory if it fits.
func resized(buffer []byte, size int) []byte {
	if size > cap(buffer) {
		return make([]byte, size)
	}
	return buffer[:size]
}
