package ofi

import (
	"slices"
	"time"

	"mpigo/provider"
)

// A cache keeps the program's buffers registered from one message to the next.
//
// A registration pins the pages that an address had at the time, so it is used again only while the monitor
// vouches for them. The provider's own cache, if it has one, is made to forget each span before we register it and
// when we are done: it learns of lost pages from hooks in libc, and so would hand back a registration of old ones.
type cache struct {
	endpoint *endpoint
	monitor  *monitor // nil if nothing is kept
	limit    int      // in bytes
	size     int
	kept     []*registration // the last is the latest used; they may overlap

	refused   span // the latest pages that could not be watched, which are not looked up again at once
	refusedAt time.Time
}

// A registration is closed once it is neither kept nor used.
type registration struct {
	span
	region   *region
	access   uint64
	users    int    // the cache is one while it keeps it
	mappings []span // that held it when it was kept
}

// mostKept bounds a search.
const mostKept = 1024

// acquire returns a registration that covers data, until release.
func (c *cache) acquire(data []byte, access uint64) (*registration, error) {
	s := spanOf(data)
	if r := c.find(s, access); r != nil {
		r.users++
		return r, nil
	}
	announceLoss(s)
	region, err := c.endpoint.register(data, access)
	if err != nil && len(c.kept) > 0 { // they may be what fills the limit on locked memory
		c.shrinkTo(0)
		region, err = c.endpoint.register(data, access)
	}
	if err != nil {
		return nil, err
	}
	r := &registration{span: s, region: region, access: access, users: 1}
	c.keep(r)
	return r, nil
}

func (c *cache) find(s span, access uint64) *registration {
	if len(c.kept) == 0 || !c.monitor.takeLosses(c.dropOverlapping) {
		return nil
	}
	for i, r := range slices.Backward(c.kept) {
		if !r.contains(s) || r.access != access {
			continue
		}
		if !c.stillWatched(r) {
			c.drop(i)
			return nil
		}
		c.kept = append(slices.Delete(c.kept, i, i+1), r)
		return r
	}
	return nil
}

// keep starts to watch after the pages are pinned, which is soon enough: they are in use until release.
func (c *cache) keep(r *registration) {
	if c.monitor == nil || r.size() > c.limit {
		return
	}
	c.shrinkTo(c.limit - r.size())
	r.mappings = c.watch(r.pages())
	if r.mappings != nil {
		r.users++
		c.kept, c.size = append(c.kept, r), c.size+r.size()
	}
}

func (c *cache) release(r *registration) {
	r.users--
	if r.users == 0 {
		announceLoss(r.span) // first, so that closing unpins the pages at once
		deregister(r.region)
	}
}

// dropFreed unpins memory that has been freed.
func (c *cache) dropFreed() {
	if c.monitor != nil && c.monitor.hasNews() {
		c.monitor.takeLosses(c.dropOverlapping)
	}
}

// shrinkTo also leaves room for one more registration.
func (c *cache) shrinkTo(size int) {
	for c.size > size || len(c.kept) >= mostKept {
		c.drop(0)
	}
}

func (c *cache) dropOverlapping(pages span) {
	for i := len(c.kept) - 1; i >= 0; i-- {
		if c.kept[i].overlaps(pages) {
			c.drop(i)
		}
	}
}

func (c *cache) drop(i int) {
	r := c.kept[i]
	c.kept, c.size = slices.Delete(c.kept, i, i+1), c.size-r.size()
	c.release(r)
}

// nameOf returns how peers address data, which r covers.
func (c *cache) nameOf(r *registration, data []byte) provider.Region {
	name := c.endpoint.nameOf(r.region, data)
	if !c.endpoint.virtualAddresses {
		name.Address = uint64(addressOf(data) - r.start)
	}
	return name
}

func (c *cache) close() {
	c.shrinkTo(0)
	if c.monitor != nil {
		c.unwatchAll()
		c.monitor.stop()
	}
}
