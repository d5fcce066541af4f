package engine

// A table finds the oldest entry with a given key in constant time, however many others there are.
// The entries of one key form a ring in order of age; only the oldest is in a bucket's chain.
type table[T any] struct {
	buckets []*entry[T] // the length is zero or a power of two
	keys    int
	repeats int // entries beyond the first of each key
}

type entry[T any] struct {
	key          key
	owner        *T
	older, newer *entry[T]
	chain        *entry[T]
}

func (k key) hash() uint64 {
	const odd = 0x9e3779b97f4a7c15
	return (k.context + uint64(uint32(k.source))*0x1000193 + uint64(uint32(k.tag))) * odd >> 32
}

// slot returns the place in a chain that holds the oldest entry with this key, or would.
func (t *table[T]) slot(k key) **entry[T] {
	at := &t.buckets[k.hash()&uint64(len(t.buckets)-1)]
	for *at != nil && (*at).key != k {
		at = &(*at).chain
	}
	return at
}

func (t *table[T]) oldest(k key) *entry[T] {
	if t.keys == 0 {
		return nil
	}
	return *t.slot(k)
}

func (t *table[T]) add(e *entry[T], k key, owner *T) {
	if 2*t.keys >= len(t.buckets) {
		t.grow()
	}
	e.key, e.owner, e.chain = k, owner, nil
	at := t.slot(k)
	if first := *at; first != nil {
		e.older, e.newer = first.older, first
		e.older.newer, first.older = e, e
		t.repeats++
		return
	}
	e.older, e.newer, *at = e, e, e
	t.keys++
}

func (t *table[T]) remove(e *entry[T]) { t.removeAt(t.slot(e.key), e) }

func (t *table[T]) removeAt(at **entry[T], e *entry[T]) {
	if e.newer == e {
		*at = e.chain
		t.keys--
	} else {
		t.repeats--
		e.older.newer, e.newer.older = e.newer, e.older
		if *at == e {
			*at, e.newer.chain = e.newer, e.chain
		}
	}
	e.older, e.newer, e.chain = nil, nil, nil // or a pooled owner would keep others alive
}

// take removes the oldest entry with this key and returns its owner, or nil.
func (t *table[T]) take(k key) *T {
	if t.keys == 0 {
		return nil
	}
	at := t.slot(k)
	e := *at
	if e == nil {
		return nil
	}
	t.removeAt(at, e)
	return e.owner
}

func (t *table[T]) grow() {
	old := t.buckets
	t.buckets = make([]*entry[T], max(64, 2*len(old)))
	for _, e := range old {
		for e != nil {
			next := e.chain
			e.chain = nil
			*t.slot(e.key) = e
			e = next
		}
	}
}

// all yields every owner; those of one key come oldest first.
func (t *table[T]) all(yield func(*T) bool) {
	for _, first := range t.buckets {
		for ; first != nil; first = first.chain {
			for e, more := first, true; more; e, more = e.newer, e.newer != first {
				if !yield(e.owner) {
					return
				}
			}
		}
	}
}
