package bind

import (
	"slices"

	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// A language is a binding through which attributes are set or keys are made. The standard's
// section on the interoperability of attributes says how each sees the others' values.
type language uint8

const (
	languageC        language = iota
	languageFortran1          // MPI_ATTR_PUT and its like: values are INTEGERs
	languageFortran2          // values are address-sized integers
)

// An attribute is a value as a caller set it. It is kept by pointer, since C may be given its address.
type attribute struct {
	setBy language
	value word // sign-extended; its low half comes first on every supported machine
}

// in returns the attribute as a language reads it.
func (a *attribute) in(reader language) word {
	if reader == languageC && a.setBy != languageC {
		return wordOf(&a.value)
	}
	return a.value
}

// intAttribute returns a predefined attribute that C reads through a pointer to an int.
func intAttribute(n int) attribute { return attribute{languageFortran1, word(n)} }

// A keyval is a user's attribute key. Its number stays valid while it is not freed or any
// attribute is set under it, for which each holds one use of the handle.
type keyval struct {
	mpi.Key
	number  word
	objects handleKind
	freed   bool

	madeBy                  language // which is also that of its callbacks
	copyFn, deleteFn, extra word
}

// attributeCalls serve the attribute procedures of one type of object.
type attributeCalls[T any] struct {
	l          *Library
	objects    *table[T]
	attributes func(*T) *mpi.Attributes
	// predefined returns the value under one of the standard's keys, and whether it is set.
	// It refuses a key that is for another type of object. It may be nil.
	predefined func(object *T, key int) (attribute, bool)
	constants  map[attribute]*attribute // predefined values, which C may point to for ever

	nullCopyFns, dupFns, nullDeleteFns []word
}

// open prepares the calls; prefix is that of the type's predefined callbacks, such as "MPI_WIN_".
func (c *attributeCalls[T]) open(l *Library, objects *table[T], prefix string, attributes func(*T) *mpi.Attributes, predefined func(*T, int) (attribute, bool)) {
	*c = attributeCalls[T]{l: l, objects: objects, attributes: attributes, predefined: predefined, constants: map[attribute]*attribute{}}
	for _, s := range abi.Sentinels {
		switch s.Name {
		case prefix + "NULL_COPY_FN", "MPI_NULL_COPY_FN":
			c.nullCopyFns = append(c.nullCopyFns, 0, l.sentinel(s))
		case prefix + "DUP_FN", "MPI_DUP_FN":
			c.dupFns = append(c.dupFns, l.sentinel(s))
		case prefix + "NULL_DELETE_FN", "MPI_NULL_DELETE_FN":
			c.nullDeleteFns = append(c.nullDeleteFns, 0, l.sentinel(s))
		}
	}
}

var _ = onOpen(func(l *Library) {
	l.keyvals.open(l, keyvalKind, nil, mpierr.Keyval, "attribute key")
	l.commAttributes.open(l, &l.comms, "MPI_COMM_", (*mpi.Comm).Attributes, l.environmentAttribute)
	l.typeAttributes.open(l, &l.datatypes, "MPI_TYPE_", l.process.TypeAttributes, nil)
})

// createKeyval returns the number of a new key.
func (c *attributeCalls[T]) createKeyval(by language, copyFn, deleteFn, extra word) int {
	k := &keyval{objects: c.objects.kind, madeBy: by, copyFn: copyFn, deleteFn: deleteFn, extra: extra}
	k.Delete = func(owner, value any) error { return c.onDelete(k, owner.(*T), value.(*attribute)) }
	if !slices.Contains(c.nullCopyFns, copyFn) {
		k.Copy = func(owner, value any) (any, bool, error) { return c.onCopy(k, owner.(*T), value.(*attribute)) }
	}
	k.number = c.l.keyvals.handle(k)
	return int(int32(k.number))
}

func (c *attributeCalls[T]) onCopy(k *keyval, object *T, a *attribute) (copied *attribute, keep bool, err error) {
	c.l.keyvals.handle(k)
	if slices.Contains(c.dupFns, k.copyFn) {
		return a, true, nil
	}
	c.objects.lend(object, func(handle word) { copied, keep, err = c.l.invokeCopy(k, c.objects.typ, handle, a) })
	if !keep || err != nil {
		c.l.keyvals.release(k.number)
	}
	return copied, keep, err
}

func (c *attributeCalls[T]) onDelete(k *keyval, object *T, a *attribute) (err error) {
	if !slices.Contains(c.nullDeleteFns, k.deleteFn) {
		c.objects.lend(object, func(handle word) { err = c.l.invokeDelete(k, c.objects.typ, handle, a) })
	}
	if err == nil {
		c.l.keyvals.release(k.number)
	}
	return err
}

// freeKeyval returns MPI_KEYVAL_INVALID.
func (c *attributeCalls[T]) freeKeyval(number int) int {
	// Libraries free a key in its delete callback, which runs once for each attribute.
	if k := c.keyval(number); !k.freed {
		k.freed = true
		c.l.keyvals.release(k.number)
	}
	return abi.Keyvals.Constants[0].Values[c.l.abi]
}

func (c *attributeCalls[T]) set(by language, object *T, number int, value word) error {
	k := c.keyval(number)
	c.l.keyvals.handle(k)
	err := c.attributes(object).Set(object, &k.Key, &attribute{by, value})
	if err != nil {
		c.l.keyvals.release(k.number)
	}
	return err
}

// get returns an attribute as a language reads it, and whether it is set.
func (c *attributeCalls[T]) get(reader language, object *T, number int) (word, bool) {
	if k := c.l.keyvals.own(word(uint32(number))); k != nil {
		if a, ok := c.attributes(object).Get(&k.Key); ok {
			return a.(*attribute).in(reader), true
		}
	}
	if key, _ := c.l.predefinedKey(number); key != 0 && c.predefined != nil {
		a, ok := c.predefined(object, key)
		if a.setBy == languageC {
			return a.value, ok
		}
		if c.constants[a] == nil {
			c.constants[a] = new(a)
		}
		return c.constants[a].in(reader), ok
	}
	c.keyval(number) // a key that is not set may be no key
	return 0, false
}

// getInto stores an attribute in the caller's variable, and reports whether it is set. If not, the variable stays as it is.
func (c *attributeCalls[T]) getInto(address word, object *T, number int) bool {
	nonNull(address, "attribute_val")
	value, ok := c.get(languageOf(address), object, number)
	if ok {
		store(address, 8, value)
	}
	return ok
}

func (c *attributeCalls[T]) delete(object *T, number int) error {
	return c.attributes(object).Delete(object, &c.keyval(number).Key)
}

// keyval returns a user's key for this type of object, and refuses any other number.
func (c *attributeCalls[T]) keyval(number int) *keyval {
	if key, name := c.l.predefinedKey(number); key != 0 {
		refuse(mpierr.Keyval, "%s is predefined: it can only be read, and only from its own type of object", name)
	} else if name != "" {
		refuse(mpierr.Keyval, "the attribute key is %s", name)
	}
	k := c.l.keyvals.object(word(uint32(number)))
	if k.objects != c.objects.kind {
		refuse(mpierr.Keyval, "the attribute key was not made for a %s", c.objects.noun)
	}
	return k
}

// predefinedKey returns the standard ABI's value and the name of one of the standard's keys.
func (l *Library) predefinedKey(number int) (key int, name string) {
	if handleKind(uint32(number)>>kindShift) != keyvalKind {
		for _, c := range abi.Keyvals.Constants {
			if c.Values[l.abi] == number {
				return c.Values[abi.Standard], c.Name
			}
		}
		if c := abi.FaultKey; c.Values[l.abi] == number {
			return c.Values[abi.Standard], c.Name
		}
	}
	return 0, ""
}
