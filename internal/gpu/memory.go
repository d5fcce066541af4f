package gpu

// A Memory is the way to a buffer that has data on a device. It serves one goroutine at a time.
//
// A datatype may put the buffer's pieces in several allocations, and some in host memory. So each
// copy is cut where an allocation ends, and all go in order through the queue of the first one found.
type Memory struct {
	devices *Devices
	driver  Driver
	located Allocation
	latest  Allocation // that held a piece
	queue   *queue     // nil until the first copy
}

func (m *Memory) open() *queue {
	if m.queue == nil {
		q, err := m.devices.queueFor(m.driver, &m.located)
		must(err)
		m.queue = q
	}
	return m.queue
}

// Read starts to copy rows from the buffer. The other side is one pinned or device allocation.
func (m *Memory) Read(r Rows) { m.copy(r, false) }

// Write starts to copy rows to the buffer. The other side is one pinned or device allocation.
func (m *Memory) Write(r Rows) { m.copy(r.reversed(), true) }

// Fence returns a fence behind the copies that have been started.
func (m *Memory) Fence() Fence { return m.open().fence() }

// Wait returns when the copies that have been started are done.
func (m *Memory) Wait() {
	f := m.Fence()
	f.Wait()
}

// Holds reports whether a range lies in one allocation on a device.
func (m *Memory) Holds(address uintptr, length int) bool {
	return m.room(address) >= length && m.latest.Kind >= Managed
}

// room returns how many bytes lie from an address to the end of its allocation, or 0 if the driver does not know it.
func (m *Memory) room(address uintptr) int {
	if m.latest.room(address) == 0 {
		m.latest = m.driver.Describe(address)
	}
	return m.latest.room(address)
}

// copy moves rows whose From side is the buffer, or does the reverse if it writes.
func (m *Memory) copy(r Rows, writes bool) {
	for r.Count > 0 {
		some, room := r, m.room(r.From)
		some.Count = 1
		if room < r.Length {
			m.copyAcross(some, writes)
		} else {
			if r.Pitched() {
				some.Count = min(r.Count, 1+(room-r.Length)/r.FromStride)
			}
			m.start(some, writes)
		}
		r.To += uintptr(some.Count * r.ToStride)
		r.From += uintptr(some.Count * r.FromStride)
		r.Count -= some.Count
	}
}

// copyAcross copies one row that is pageable memory, or that goes on past its allocation.
func (m *Memory) copyAcross(row Rows, writes bool) {
	for left := row.Length; left > 0; left -= row.Length {
		row.Length = min(left, m.room(row.From))
		if row.Length == 0 {
			row.Length = left
			touch(row.From, row.Length)
		}
		m.start(row, writes)
		row.To += uintptr(row.Length)
		row.From += uintptr(row.Length)
	}
}

func (m *Memory) start(r Rows, writes bool) {
	if writes {
		r = r.reversed()
	}
	q := m.open()
	err := m.driver.Copy(q.context, q.stream, r)
	if err == nil || r.Count == 1 {
		must(err)
		return
	}
	// Within one device, the driver promises to take only the pitches of its own choosing.
	for i := range r.Count {
		row := Rows{To: r.To + uintptr(i*r.ToStride), From: r.From + uintptr(i*r.FromStride), Length: r.Length, Count: 1}
		must(m.driver.Copy(q.context, q.stream, row))
	}
}
