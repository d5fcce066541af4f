package ofi

import (
	"slices"
	"time"

	"mpigo/internal/procfs"
	"mpigo/internal/shmem"
)

// The cache has the monitor watch whole mappings, for as long as they last. To watch a part would
// split a mapping, and the program's mremap of it would fail.

// watch returns the mappings that hold the pages, or nil if the monitor cannot vouch for them.
func (c *cache) watch(pages span) []span {
	// The second question tells our watch from another library's.
	if known, ok := c.knownMapping(pages); ok && c.monitor.watches(pages) && c.monitor.watch(pages) {
		return []span{known}
	}
	if c.refused.contains(pages) && time.Since(c.refusedAt) < time.Second {
		return nil
	}
	mappings := c.watchAnew(pages)
	if mappings == nil {
		c.refused, c.refusedAt = pages, time.Now()
	}
	return mappings
}

// knownMapping saves reading the process's map for each new buffer of a heap.
func (c *cache) knownMapping(pages span) (span, bool) {
	for _, r := range slices.Backward(c.kept) {
		if at := slices.IndexFunc(r.mappings, func(m span) bool { return m.contains(pages) }); at >= 0 {
			return r.mappings[at], true
		}
	}
	return span{}, false
}

func (c *cache) watchAnew(pages span) (mappings []span) {
	for _, m := range procfs.Mappings(procfs.Self) {
		whole := spanOfMapping(m)
		if !whole.overlaps(pages) {
			continue
		}
		c.dropUnwatched(whole) // now, or they would seem to have been watched all along
		if !losesPagesOnlyThroughItself(m) || !c.monitor.watch(whole) {
			return nil
		}
		mappings = append(mappings, whole)
	}
	return mappings
}

// losesPagesOnlyThroughItself reports false for a file's pages, also in memory: whoever truncates it, or punches
// a hole, tells no watcher. A rank frees a part of the arena through its own mapping, or unmaps it first.
func losesPagesOnlyThroughItself(m procfs.Mapping) bool {
	return m.Path == "" && !m.Shared || m.Path == shmem.ArenaPath
}

func spanOfMapping(m procfs.Mapping) span { return span{uintptr(m.Start), uintptr(m.End)} }

// stillWatched reports false once shmat has put a segment in a mapping's place, of which the kernel does not tell.
func (c *cache) stillWatched(r *registration) bool {
	pages := r.pages()
	for _, m := range r.mappings {
		if !c.monitor.watches(span{max(m.start, pages.start), min(m.end, pages.end)}) {
			return false
		}
	}
	return true
}

func (c *cache) dropUnwatched(within span) {
	for i := len(c.kept) - 1; i >= 0; i-- {
		if r := c.kept[i]; r.overlaps(within) && !c.stillWatched(r) {
			c.drop(i)
		}
	}
}

// unwatchAll comes before the monitor stops, since whoever frees watched memory waits for it. A forked child
// may keep its descriptor open. To watch first is how to leave another library's mappings alone.
func (c *cache) unwatchAll() {
	for _, m := range procfs.Mappings(procfs.Self) {
		if whole := spanOfMapping(m); losesPagesOnlyThroughItself(m) && c.monitor.watch(whole) {
			c.monitor.unwatch(whole)
		}
	}
}
