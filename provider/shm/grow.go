package shm

import (
	"encoding/binary"
	"math"

	"mpigo/internal/shmem"
)

// On a host with many ranks the rings start small. Those that carry long frames, as between the neighbours
// in a grid, are replaced by large ones with shuttles. The last frame of the old ring announces the new.
const (
	grownRing        = 128 << 10
	mostGrowths      = 6
	longFramesToGrow = 64
)

func (l *link) noteLongFrame() {
	l.longFrames++
	if l.longFrames >= longFramesToGrow {
		l.grow()
	}
}

// grow leaves the ring as it is if it is full just now.
func (l *link) grow() {
	p, old := l.provider, l.region
	frame := l.Reserve(8)
	if frame == nil {
		return
	}
	l.long = math.MaxInt
	if p.growths == 0 {
		return
	}
	region, err := p.host.Allocate(regionSize(grownRing))
	if err != nil {
		return
	}
	p.growths--
	shmem.Word(region.Bytes, writerAt).Store(uint64(p.host.Rank()))
	binary.NativeEndian.PutUint64(frame, announcementOf(region, grownRing))
	l.publish(moved, shmem.LineSize)
	l.notify()
	l.use(region, grownRing)
	delete(p.mapped, old.Offset)
	p.host.Unmap(old)
}

// switchToGrownRing goes on in the ring that the next frame announces. The old one stays, since it may be in the mailbox.
func (p *Provider) switchToGrownRing(in *inbound) error {
	old := *in
	if err := p.open(in, binary.NativeEndian.Uint64(in.frame(8))); err != nil {
		return err
	}
	old.position += shmem.LineSize
	old.isPolled = true // so that it never is again
	p.inbound[old.region.Offset] = &old
	p.replaced++
	in.announced = false
	return nil
}
