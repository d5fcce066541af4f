package mpi

import (
	"cmp"
	"slices"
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
	entries []*attribute // in the order in which they were set
}

type attribute struct {
	key      *Key
	value    any
	deleting bool // its Delete function is running, or has succeeded
}

func (a *Attributes) find(key *Key) *attribute {
	for _, entry := range slices.Backward(a.entries) {
		if entry.key == key {
			return entry
		}
	}
	return nil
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
	a.entries = append(a.entries, &attribute{key: key, value: value})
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

// remove searches anew, since a callback may have changed the list.
func (a *Attributes) remove(entry *attribute) {
	if i := slices.Index(a.entries, entry); i >= 0 {
		a.entries = slices.Delete(a.entries, i, i+1)
	}
}

// Clear deletes all values, the newest first, and stops at the first that refuses.
// Internal: for mpigo's own packages.
func (a *Attributes) Clear(owner any) error {
	for len(a.entries) > 0 {
		if err := a.delete(owner, a.entries[len(a.entries)-1]); err != nil {
			return err
		}
	}
	return nil
}

// discard is Clear for an owner that cannot stay. It returns the first refusal.
func (a *Attributes) discard(owner any) (first error) {
	for len(a.entries) > 0 {
		entry := a.entries[len(a.entries)-1]
		first = cmp.Or(first, a.delete(owner, entry))
		a.remove(entry)
	}
	return first
}

// CopyTo gives a duplicate of owner the values that their keys choose to copy.
// Internal: for mpigo's own packages.
func (a *Attributes) CopyTo(owner any, duplicate *Attributes) error {
	for _, entry := range slices.Clone(a.entries) {
		if entry.key.Copy == nil || entry.deleting {
			continue
		}
		value, keep, err := entry.key.Copy(owner, entry.value)
		if err != nil {
			return err
		}
		if keep {
			duplicate.entries = append(duplicate.entries, &attribute{key: entry.key, value: value})
		}
	}
	return nil
}
