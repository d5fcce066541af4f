package file

import (
	"cmp"
	"strconv"
	"strings"

	"mpigo/internal/coll"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// hints steer collective buffering. Rank 0's count, so ranks that disagree do no harm.
type hints struct {
	buffering   bool
	window      int // bytes that an aggregator handles at a time
	aggregators int

	ranks       int
	permissions string
	memoryKinds string
}

const (
	cachedWindow    = 256 << 10 // stays in a core's cache between the exchange and the system call
	networkWindow   = 4 << 20   // fills whole stripes of a parallel file system
	largestWindow   = 256 << 20
	hostAggregators = 4 // more would only queue for the file's lock in the kernel
)

func defaultHints(comm *mpi.Comm) hints {
	h := hints{buffering: true, window: networkWindow, aggregators: len(coll.RanksByHost(comm.Group())), ranks: comm.Size()}
	h.memoryKinds = comm.MemoryKinds()
	if h.aggregators == 1 {
		h.window, h.aggregators = cachedWindow, min(h.ranks, hostAggregators)
	}
	return h
}

// update takes the hints that it knows and can read, and ignores the others.
func (h *hints) update(given *info.Info) {
	if value, ok := given.Bool("collective_buffering"); ok {
		h.buffering = value
	}
	h.window = min(cmp.Or(positive(given, "cb_block_size"), positive(given, "cb_buffer_size"), h.window), largestWindow)
	h.aggregators = min(cmp.Or(positive(given, "cb_nodes"), h.aggregators), h.ranks)
}

func positive(given *info.Info, key string) int {
	text, _ := given.Get(key)
	if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil && n > 0 {
		return n
	}
	return 0
}

// readPermissions returns the mode bits for a new file. Ignoring a malformed hint here could expose data.
func (h *hints) readPermissions(given *info.Info) (uint32, error) {
	text, ok := given.Get("file_perm")
	if !ok {
		return 0o666, nil
	}
	bits, err := strconv.ParseUint(strings.TrimSpace(text), 8, 12)
	if err != nil {
		return 0, mpierr.InfoValue.New("the hint file_perm is %q; give an octal number such as 0640", text)
	}
	h.permissions = text
	return uint32(bits), nil
}

// SetInfo changes the hints that are given, and keeps the others. It is collective, but sends nothing.
func (f *File) SetInfo(hints *info.Info) { f.hints.update(hints) }

// Info returns the hints in use.
func (f *File) Info() *info.Info {
	used := info.New()
	for _, hint := range [][2]string{
		{"filename", f.storage.name},
		{"file_perm", f.hints.permissions},
		{"collective_buffering", strconv.FormatBool(f.hints.buffering)},
		{"cb_block_size", strconv.Itoa(f.hints.window)},
		{"cb_buffer_size", strconv.Itoa(f.hints.window)},
		{"cb_nodes", strconv.Itoa(f.hints.aggregators)},
		{"mpi_memory_alloc_kinds", f.hints.memoryKinds},
	} {
		if hint[1] != "" && len(hint[1]) <= info.MaxValue {
			used.Set(hint[0], hint[1])
		}
	}
	return used
}
