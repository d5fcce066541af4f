package hang

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"mpigo/internal/shmem"
)

// A Page is where a rank shows its state. It is a file without a name, which other processes of its
// user, and no others, can open through /proc. So a rank needs no thread to answer with, can be
// seen while it computes or is stopped, and leaves nothing behind.
//
//	0   the return address of its latest call
//	8   its process number
//	16  the length and 24 a checksum of what follows, which a reader may catch half written
//	32  a Rank
type Page struct {
	fd     int
	mapped []byte
}

const (
	pageName = "mpigo-rank"
	pidAt    = 8
	lengthAt = 16
	sumAt    = 24
	stateAt  = 32
	mostRead = 1 << 20
)

// NewPage returns a page, or nil if the system refuses one. A nil page shows nothing.
func NewPage() *Page {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) != nil || limit.Cur < mostRead { // a write past it is fatal
		return nil
	}
	fd, err := unix.MemfdCreate(pageName, unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	p := &Page{fd: fd}
	if _, err = unix.Pwrite(fd, binary.NativeEndian.AppendUint64(nil, uint64(os.Getpid())), pidAt); err == nil {
		p.mapped, err = unix.Mmap(fd, 0, pidAt, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		unix.Close(fd)
		return nil
	}
	return p
}

// Latest returns the word for the return address of each call, or nil. It stays valid for good.
func (p *Page) Latest() *atomic.Uint64 {
	if p == nil {
		return nil
	}
	return shmem.Word(p.mapped, 0)
}

// Show replaces what the page says, with one write. Only its own rank writes a page, and takes no lock:
// a reader that meets a write finds the checksum wrong, and reads again.
func (p *Page) Show(r Rank) {
	if p == nil {
		return
	}
	b := Append(make([]byte, stateAt), r)
	binary.NativeEndian.PutUint64(b[lengthAt:], uint64(len(b)-stateAt))
	binary.NativeEndian.PutUint64(b[sumAt:], checksum(b[stateAt:]))
	unix.Pwrite(p.fd, b[lengthAt:], lengthAt)
}

func checksum(b []byte) (sum uint64) {
	for _, c := range b {
		sum = (sum + uint64(c) + 1) * 0x100000001b3
	}
	return sum
}

// readPage returns a page's rank, and the number that its process has for itself.
func readPage(path string) (r Rank, pid int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return Rank{}, 0, err
	}
	defer f.Close()
	for range 100 {
		b, _ := io.ReadAll(io.NewSectionReader(f, 0, mostRead))
		if r, pid, ok := parsePage(b); ok {
			return r, pid, nil
		}
	}
	return Rank{}, 0, errors.New("the page is garbled")
}

func parsePage(b []byte) (r Rank, pid int, ok bool) {
	word := func(at int) uint64 { return binary.NativeEndian.Uint64(b[at:]) }
	if len(b) < stateAt || word(lengthAt) > uint64(len(b)-stateAt) {
		return Rank{}, 0, false
	}
	state := b[stateAt:][:word(lengthAt)]
	ranks, _ := Decode(state)
	if len(ranks) != 1 || checksum(state) != word(sumAt) {
		return Rank{}, 0, false
	}
	r = ranks[0]
	if len(r.Calls) == 0 {
		r.Latest.Address = word(0)
	}
	return r, int(word(pidAt)), true
}
