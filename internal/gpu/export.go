package gpu

import (
	"slices"

	"mpigo/internal/tool"
)

var (
	peerCopy = tool.Declare(tool.Setting{
		Name: "CUDA_PEER_COPY", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerDetail,
		Help: "Copy long messages between the ranks of a host from device to device, and not through host memory.",
	})
	landingLimit = tool.Declare(tool.Setting{
		Name: "CUDA_LANDING_LIMIT", Kind: tool.Bytes, Default: "64M", Max: 1 << 40, Verbosity: tool.TunerDetail,
		Help: "Device memory that a rank may allocate, 8M at a time, for long messages from its host whose receive buffer the sender cannot map.",
	})
)

// A Target is a place in this process's device memory, as another process of the host can find it. It holds no pointers.
type Target struct {
	Handle Handle
	ID     uint64  // of the allocation,
	Start  uintptr // and where that lies in the exporter
	Size   int
	Offset int
}

// An export is the decision about one allocation.
type export struct {
	handle  Handle
	allowed bool
}

// mostExports bounds the memory of decisions, most of which are about allocations long freed.
const mostExports = 4096

// Export lets another process write to a range of the buffer, and reports whether it could.
func (m *Memory) Export(address uintptr, length int) (Target, bool) {
	d := m.devices
	if !d.settings.Bool(peerCopy) || !m.Holds(address, length) || !m.latest.Exportable {
		return Target{}, false
	}
	a := m.latest
	d.mu.Lock()
	defer d.mu.Unlock()
	e, known := d.exports[a.ID]
	if !known {
		if d.exports == nil || len(d.exports) >= mostExports {
			d.exports = map[uint64]export{}
		}
		e = m.decideExport(&a)
		d.exports[a.ID] = e
	}
	return Target{e.handle, a.ID, a.Start, a.Size, int(address - a.Start)}, e.allowed
}

// decideExport refuses an allocation that is large beside the free memory. If the program frees it,
// the device gets it back only when the importers have closed it, and that moment must not be missed.
func (m *Memory) decideExport(a *Allocation) export {
	available, err := m.driver.Available(a.Context)
	if err != nil || a.Size > available/4 {
		return export{}
	}
	handle, err := m.driver.Export(a.Context, a.Start)
	return export{handle, err == nil}
}

// LandingSize is the most that goes through a Landing at once.
const LandingSize = 8 << 20

// A Landing is device memory of our own, which a peer writes to when it cannot map the buffer itself.
type Landing struct {
	Target Target

	ownAllocation
	devices *Devices
	queue   *queue
	busy    bool // guarded by devices.mu
}

// Address returns where this process finds the landing.
func (l *Landing) Address() uintptr { return l.start }

// Landing returns a landing on the buffer's device, or nil if there is no room for one.
func (m *Memory) Landing() *Landing {
	d, q := m.devices, m.open()
	if !d.settings.Bool(peerCopy) {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range d.landings {
		if l.queue == q && !l.busy {
			l.busy = true
			return l
		}
	}
	d.landings = slices.DeleteFunc(d.landings, func(l *Landing) bool { return !l.exists(m.driver) })
	if (len(d.landings)+1)*LandingSize > d.settings.Int(landingLimit) {
		return nil
	}
	return d.newLanding(q)
}

func (d *Devices) newLanding(q *queue) *Landing {
	start, err := q.driver.Allocate(q.context, LandingSize)
	if err != nil {
		return nil
	}
	handle, err := q.driver.Export(q.context, start)
	if err != nil {
		q.driver.Free(q.context, start)
		return nil
	}
	l := &Landing{ownAllocation: newOwnAllocation(q.driver, q.context, start), devices: d, queue: q, busy: true}
	l.Target = Target{Handle: handle, ID: l.id, Start: start, Size: LandingSize}
	d.landings = append(d.landings, l)
	return l
}

// Release lets another message use the landing. No copy may be under way in it.
func (l *Landing) Release() {
	l.devices.mu.Lock()
	defer l.devices.mu.Unlock()
	l.busy = false
}

func (d *Devices) freeLandings(driver Driver) {
	for _, l := range d.landings {
		if l.exists(driver) {
			driver.Free(l.context, l.start)
		}
	}
	d.landings = nil
}
