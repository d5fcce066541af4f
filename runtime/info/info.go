// Package info implements MPI's info objects: ordered sets of keys with string values.
package info

import (
	"slices"
	"strings"
	"sync"

	"mpigo/internal/mpierr"
)

// The longest key and value, in bytes.
const (
	MaxKey   = 255
	MaxValue = 1024
)

// An Info is safe for concurrent use. A nil *Info reads as an empty one.
type Info struct {
	mu    sync.Mutex
	pairs []pair
	index map[string]int // the pairs' serial numbers; made when a long list is searched
}

type pair struct {
	key, value string
	serial     int // rises along the list
}

// New returns an empty Info.
func New() *Info { return new(Info) }

// Of returns an Info of these keys and values, which alternate. It leaves out those that Set would refuse.
func Of(keysAndValues ...string) *Info {
	i := New()
	for pair := range slices.Chunk(keysAndValues, 2) {
		i.Set(pair[0], pair[1])
	}
	return i
}

// CheckKey returns an error unless key could be in an Info.
func CheckKey(key string) error {
	if key == "" || len(key) > MaxKey {
		return mpierr.InfoKey.New("an info key has 1 to %d bytes, not %d", MaxKey, len(key))
	}
	return nil
}

// Set adds key or replaces its value.
func (i *Info) Set(key, value string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	if len(value) > MaxValue {
		return mpierr.InfoValue.New("the value of info key %q has %d bytes; the limit is %d", key, len(value), MaxValue)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if at := i.find(key); at >= 0 {
		i.pairs[at].value = value
		return nil
	}
	added := pair{key: key, value: value}
	if len(i.pairs) > 0 {
		added.serial = i.pairs[len(i.pairs)-1].serial + 1
	}
	if i.index != nil {
		i.index[key] = added.serial
	}
	i.pairs = append(i.pairs, added)
	return nil
}

// Get returns the value of key and whether it is there.
func (i *Info) Get(key string) (value string, ok bool) {
	if i == nil {
		return "", false
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if at := i.find(key); at >= 0 {
		return i.pairs[at].value, true
	}
	return "", false
}

// Bool reads key as a boolean hint; ok is false if it is absent or neither "true" nor "false".
func (i *Info) Bool(key string) (value, ok bool) {
	text, _ := i.Get(key)
	text = strings.TrimSpace(text)
	return text == "true", text == "true" || text == "false"
}

// Delete removes key.
func (i *Info) Delete(key string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	at := i.find(key)
	if at < 0 {
		return mpierr.InfoNoKey.New("the info object has no key %q", key)
	}
	delete(i.index, key)
	if at < len(i.pairs)/2 { // the shorter side moves
		copy(i.pairs[1:], i.pairs[:at])
		i.pairs = i.pairs[1:]
	} else {
		i.pairs = slices.Delete(i.pairs, at, at+1)
	}
	return nil
}

// Keys returns the keys in the order in which they were first set.
func (i *Info) Keys() []string {
	var keys []string
	for _, p := range i.Dup().pairs {
		keys = append(keys, p.key)
	}
	return keys
}

// Len returns the number of keys.
func (i *Info) Len() int {
	if i == nil {
		return 0
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.pairs)
}

// Key returns the nth of Keys.
func (i *Info) Key(n int) (string, error) {
	if i == nil {
		i = New()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if n < 0 || n >= len(i.pairs) {
		return "", mpierr.Arg.New("there is no key number %d in an info object of %d keys", n, len(i.pairs))
	}
	return i.pairs[n].key, nil
}

// Dup returns a copy.
func (i *Info) Dup() *Info {
	if i == nil {
		return New()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	return &Info{pairs: slices.Clone(i.pairs)}
}

func (i *Info) find(key string) int {
	const searched = 32
	if len(i.pairs) <= searched {
		return slices.IndexFunc(i.pairs, func(p pair) bool { return p.key == key })
	}
	if i.index == nil {
		i.index = make(map[string]int, len(i.pairs))
		for _, p := range i.pairs {
			i.index[p.key] = p.serial
		}
	}
	if serial, ok := i.index[key]; ok {
		at, _ := slices.BinarySearchFunc(i.pairs, serial, func(p pair, serial int) int { return p.serial - serial })
		return at
	}
	return -1
}
