package bind

import (
	"slices"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/mpierr"
	"mpigo/pmpi/mpit"
)

// theEvent is the handle of every event instance, since callbacks run one at a time.
const theEvent = 0x7e0e47

func (l *Library) registerForEvents(t *mpit.EventType, object word) int {
	r := l.tools.Register(t, l.boundComm(&t.Description, object))
	r.Handle = word(l.newToolObject(r))
	l.setSlowPath(forEvents, true)
	return int(r.Handle)
}

func (l *Library) registration(handle int) *mpit.Registration {
	return toolObjectAt[mpit.Registration](l, handle)
}

func (l *Library) event(handle int) *mpit.Event {
	e := l.tools.event.Load()
	if e == nil || handle != theEvent {
		refuse(mpierr.ToolInvalidHandle, "an event can be read only during its callback")
	}
	return e
}

func eventElement(e *mpit.Event, index int) []byte {
	enumItem(e.Type.Elements, index)
	return e.Element(index)
}

// safetyLevel counts from 0, the level that requires nothing.
func safetyLevel(safety int) int {
	return slices.IndexFunc(abi.Safeties.Constants, func(c abi.Constant) bool { return c.Values[abi.Standard] == safety })
}

func (l *Library) returnOrdered(address word) {
	if address != 0 {
		store(address, 4, word(abi.SourceOrders.Constants[0].Values[l.abi]))
	}
}

func (l *Library) returnElements(t *mpit.EventType, types, offsets, length word) {
	if length == 0 {
		return
	}
	for i := range min(int(*at[int32](length)), len(t.Elements.Items)) {
		typ, offset := t.Element(i)
		if types != 0 {
			l.returnType(types+word(i*l.datatypes.width), typ)
		}
		if offsets != 0 {
			store(offsets+word(i*8), 8, word(offset))
		}
	}
	store(length, 4, word(len(t.Elements.Items)))
}

// requireNone is MPI_T_CB_REQUIRE_NONE in every ABI that has events.
const requireNone = 0

// Event, Dropped and Freed make the tool state an mpit.Tool.

func (t *toolState) Event(c mpit.Callback, r *mpit.Registration, e *mpit.Event) {
	t.event.Store(e)
	defer t.event.Store(nil)
	host.Invoke(c.Function, theEvent, r.Handle, requireNone, c.Data)
}

func (t *toolState) Dropped(c mpit.Callback, r *mpit.Registration, count int) {
	const source = 0
	host.Invoke(c.Function, word(count), r.Handle, source, requireNone, c.Data)
}

func (t *toolState) Freed(c mpit.Callback, r *mpit.Registration) {
	host.Invoke(c.Function, r.Handle, requireNone, c.Data)
}
