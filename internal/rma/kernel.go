package rma

import (
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

const (
	// Below this size, messages are faster than the kernel if the target is there to take them.
	kernelLimit = 64 << 10
	// A system call costs about as much as sending this many bytes in messages.
	worthACall = 4 << 10
)

// suitsKernel chooses between the kernel's copy and messages. Under a lock the target may be
// busy for long, so the kernel is taken even where messages would be faster.
func (w *Win) suitsKernel(t *target, o *operation) bool {
	switch f := o.footprint(); {
	case !w.Passive() && (o.size <= kernelLimit || o.kind.atomic()):
		return false
	case o.kind.atomic() && !(f.hasAtMostPieces(1) && t.out.idle()): // it must not overtake those that went as messages
		return false
	case !f.hasAtMostPieces(1 + o.size/worthACall):
		return false
	case w.flavor == Dynamic:
		covered, _ := t.consultDirectory(f)
		return covered
	}
	return true
}

// performByKernel leaves the operation to messages, and all later ones, if the kernel refuses.
func (w *Win) performByKernel(t *target, o *operation) (done bool, err error) {
	if o.kind.atomic() {
		return w.updateByKernel(t, o)
	}
	at := 0
	for piece := range o.footprint().pieces {
		length := min(piece.end-piece.start, o.size-at)
		if w.copyByKernel(t, o, t.address+piece.start, at, length) != nil {
			t.kernel = false
			return false, nil
		}
		at += length
		if at == o.size {
			break
		}
	}
	return true, nil
}

// copyByKernel moves part of a put's or a get's packed form to or from an address in the target.
func (w *Win) copyByKernel(t *target, o *operation, address, at, length int) error {
	host, local, move := w.comm.Process().Shared(), o.origin, w.comm.Process().Shared().WritePeer
	if o.kind == getting {
		local, move = o.result, host.ReadPeer
	}
	if memory, ok := local.Contiguous(); ok {
		return move(t.hostRank, uint64(address), memory[at:at+length])
	}
	for done := 0; done < length; done += chunkSize {
		packed := w.service.buffers.remote.get(min(chunkSize, length-done))
		if o.kind == putting {
			local.Pack(packed, at+done)
		}
		if err := move(t.hostRank, uint64(address+done), packed); err != nil {
			return err
		}
		if o.kind == getting {
			local.Unpack(packed, at+done)
		}
	}
	return nil
}

func (w *Win) updateByKernel(t *target, o *operation) (done bool, err error) {
	bounds, _ := o.footprint().bounds()
	for at, length := 0, 0; at < o.size; at += length {
		length = o.chunk(at, chunkSize)
		u := w.service.buffers.updateFor(o, at, length)
		if err := w.applyByKernel(t, &u, bounds.start+at, length); err != nil {
			t.kernel = false
			if at == 0 {
				return false, nil
			}
			return true, mpierr.RMARange.New("the memory of rank %d's window cannot be accessed: %w", t.rank, err)
		}
		o.deliver(u.old, at)
	}
	return true, nil
}

func (w *Win) applyByKernel(t *target, u *update, offset, length int) error {
	host, buffers := w.comm.Process().Shared(), &w.service.buffers
	memory := buffers.remote.get(length)
	address, held := uint64(t.address+offset), t.stripesOf(span{offset, offset + length})
	t.control.stripes.lock(held)
	defer t.control.stripes.unlock(held)
	if err := host.ReadPeer(t.hostRank, address, memory); err != nil {
		return err
	}
	return host.WritePeer(t.hostRank, address, memory[:buffers.apply(u, datatype.OfBytes(memory), 0)])
}
