package gpu

import (
	"slices"
	"sync"
	"time"
)

// keptIdle is how long a mapping outlasts its latest message.
//
// To map an allocation costs as much as to copy hundreds of megabytes, so mappings are kept. But
// nothing tells when the peer frees its allocation, whose memory the device gets back only once it
// is unmapped. So a timer unmaps it, whether or not either process calls MPI again.
const keptIdle = 50 * time.Millisecond

// imports are the peers' allocations that this process has mapped.
type imports struct {
	closing sync.Mutex // taken before mu, so that Release returns only when the timer is out of the driver

	mu       sync.Mutex
	mappings []*Mapping
	timed    bool // the timer is running
}

// A Mapping is a peer's allocation in one of this process's contexts. It is known by the
// allocation's ID, so one that has been freed is never taken for another at the same address.
type Mapping struct {
	ownAllocation // its start is 0 if the driver refused, which is remembered for as long as a mapping would be
	imports       *imports
	queue         *queue
	peer          int
	target        Target

	// Guarded by imports.mu.
	users int
	used  time.Time
}

// Import maps a peer's target for copies from the buffer, and returns its address here. The mapping is nil if the driver refuses.
func (m *Memory) Import(peer int, t *Target) (*Mapping, uintptr) {
	s, q := &m.devices.imports, m.open()
	s.mu.Lock()
	defer s.mu.Unlock()
	mapping := s.find(q, peer, t)
	if mapping == nil {
		mapping = s.open(q, peer, t)
	}
	if mapping.start == 0 {
		return nil, 0
	}
	mapping.users++
	return mapping, mapping.start + uintptr(t.Offset)
}

func (s *imports) find(q *queue, peer int, t *Target) *Mapping {
	for _, mapping := range s.mappings {
		if mapping.target.ID == t.ID && mapping.peer == peer && mapping.queue == q {
			return mapping
		}
	}
	return nil
}

func (s *imports) open(q *queue, peer int, t *Target) *Mapping {
	// An allocation whose addresses another now has was freed.
	unmap(q.driver, s.takeIf(func(old *Mapping) bool {
		return old.peer == peer && old.target.ID != t.ID &&
			old.target.Start < t.Start+uintptr(t.Size) && t.Start < old.target.Start+uintptr(old.target.Size)
	}))
	mapping := &Mapping{imports: s, queue: q, peer: peer, target: *t, used: time.Now()}
	if start, err := q.driver.Import(q.context, t.Handle); err == nil {
		mapping.ownAllocation = newOwnAllocation(q.driver, q.context, start)
	}
	s.mappings = append(s.mappings, mapping)
	s.startTimer(q.driver)
	return mapping
}

// Release ends one use of the mapping. Its copies must be done.
func (m *Mapping) Release() {
	m.imports.mu.Lock()
	defer m.imports.mu.Unlock()
	m.users--
	m.used = time.Now()
}

func (s *imports) startTimer(driver Driver) {
	if s.timed || len(s.mappings) == 0 {
		return
	}
	s.timed = true
	time.AfterFunc(keptIdle/2, func() {
		s.closeIdle(driver, keptIdle)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.timed = false
		s.startTimer(driver)
	})
}

// closeIdle does not hold mu while the driver unmaps, which may wait for the program's kernels.
func (s *imports) closeIdle(driver Driver, idle time.Duration) {
	s.closing.Lock()
	defer s.closing.Unlock()
	s.mu.Lock()
	unused := s.takeIf(func(m *Mapping) bool { return time.Since(m.used) >= idle })
	s.mu.Unlock()
	unmap(driver, unused)
}

// takeIf removes the mappings that are unwanted and not in use, and returns them.
func (s *imports) takeIf(unwanted func(*Mapping) bool) (taken []*Mapping) {
	s.mappings = slices.DeleteFunc(s.mappings, func(m *Mapping) bool {
		if m.users > 0 || !unwanted(m) {
			return false
		}
		taken = append(taken, m)
		return true
	})
	return taken
}

func unmap(driver Driver, mappings []*Mapping) {
	for _, m := range mappings {
		if m.exists(driver) {
			driver.CloseImport(m.context, m.start)
		}
	}
}
