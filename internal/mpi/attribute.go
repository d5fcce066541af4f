package mpi

import (
	"cmp"
)

// A Key names an attribute, and says what becomes of it with the object that it is cached on.
// Its functions run inside the process's gate, and may call MPI.
type Key struct {
	// Copy returns the value for a duplicate of owner, and whether that gets one. Nil copies nothing.
	Copy func(owner, value any) (copied any, keep bool, err error)
	// Delete, if set, is called before a value is removed. An error keeps it there.
	Delete func(owner, value any) error
}

// Attributes are the values that users cache on one object, which the methods call owner.
// The zero value is empty.
type Attributes struct {
	oldest, newest *attribute
	length         int
	byKey          map[*Key]*attribute // made when there are many
}

type attribute struct {
	key          *Key
	value        any
	older, newer *attribute
	removed      bool
	deleting     bool // its Delete function is running, or has succeeded
}

// searchedAttributes is the number up to which a search is faster than a map.
const searchedAttributes = 16

func (a *Attributes) find(key *Key) *attribute {
	if a.byKey != nil {
		return a.byKey[key]
	}
	entry := a.newest
	for entry != nil && entry.key != key {
		entry = entry.older
	}
	return entry
}

func (a *Attributes) add(key *Key, value any) {
	entry := &attribute{key: key, value: value, older: a.newest}
	if a.newest == nil {
		a.oldest = entry
	} else {
		a.newest.newer = entry
	}
	a.newest = entry
	a.length++
	if a.byKey == nil && a.length > searchedAttributes {
		a.byKey, entry = map[*Key]*attribute{}, a.oldest
	}
	for ; a.byKey != nil && entry != nil; entry = entry.newer {
		a.byKey[entry.key] = entry
	}
}

// Get returns the value under a key, and whether there is one.
func (a *Attributes) Get(key *Key) (value any, ok bool) {
	if entry := a.find(key); entry != nil {
		return entry.value, true
	}
	return nil, false
}

// Set deletes the value under a key, if there is one, and stores another.
func (a *Attributes) Set(owner any, key *Key, value any) error {
	if err := a.Delete(owner, key); err != nil {
		return err
	}
	a.add(key, value)
	return nil
}

// Delete removes the value under a key, if there is one.
func (a *Attributes) Delete(owner any, key *Key) error {
	if entry := a.find(key); entry != nil {
		return a.delete(owner, entry)
	}
	return nil
}

func (a *Attributes) delete(owner any, entry *attribute) error {
	if !entry.deleting && entry.key.Delete != nil {
		entry.deleting = true
		if err := entry.key.Delete(owner, entry.value); err != nil {
			entry.deleting = false
			return err
		}
	}
	a.remove(entry)
	return nil
}

// remove does nothing if a callback has done so already.
func (a *Attributes) remove(entry *attribute) {
	if entry.removed {
		return
	}
	entry.removed = true
	a.length--
	if a.byKey[entry.key] == entry {
		delete(a.byKey, entry.key)
	}
	if entry.older == nil {
		a.oldest = entry.newer
	} else {
		entry.older.newer = entry.newer
	}
	if entry.newer == nil {
		a.newest = entry.older
	} else {
		entry.newer.older = entry.older
	}
}

// Clear deletes all values, the newest first, and stops at the first that refuses.
func (a *Attributes) Clear(owner any) error {
	for a.newest != nil {
		if err := a.delete(owner, a.newest); err != nil {
			return err
		}
	}
	return nil
}

// discard deletes all values, the newest first, also those that refuse. It returns the first refusal.
func (a *Attributes) discard(owner any) (first error) {
	for a.newest != nil {
		entry := a.newest
		first = cmp.Or(first, a.delete(owner, entry))
		a.remove(entry)
	}
	return first
}

// CopyTo gives a duplicate of owner the values that their keys choose to copy.
func (a *Attributes) CopyTo(owner any, duplicate *Attributes) error {
	var entries []*attribute // as they are now: a callback may change them
	for entry := a.oldest; entry != nil; entry = entry.newer {
		entries = append(entries, entry)
	}
	for _, entry := range entries {
		if entry.key.Copy == nil || entry.deleting {
			continue
		}
		value, keep, err := entry.key.Copy(owner, entry.value)
		if err != nil {
			return err
		}
		if keep {
			duplicate.add(entry.key, value)
		}
	}
	return nil
}
