package bind

import (
	"sync"

	"mpigo/capi/abi"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

var _ = onOpen(func(l *Library) {
	l.infos.open(l, infoKind, abi.Infos, mpierr.Info, "info object")
	l.infos.mu = new(sync.Mutex)
	l.world.environment = info.New()
	l.infos.define("MPI_INFO_ENV", l.world.environment)
})

// loadKey decodes an info key, whose errors have a class of their own.
func loadKey(address word) string {
	if address == 0 {
		refuse(mpierr.InfoKey, "the key is NULL")
	}
	key := loadString(address)
	if err := info.CheckKey(key); err != nil {
		panic(refusal{err})
	}
	return key
}

func (l *Library) setInfo(i *info.Info, key string, value word) error {
	if value == 0 {
		return mpierr.InfoValue.New("the value for info key %q is NULL", key)
	}
	if limit := l.longestKey(); len(key) > limit {
		return mpierr.InfoKey.New("info key %q has %d bytes; the limit is %d", key, len(key), limit)
	}
	return i.Set(key, loadString(value))
}

func (l *Library) longestKey() int {
	if l.abi == abi.MPICH { // whose limit leaves out the NUL
		return l.limit(abi.MaxInfoKey)
	}
	return l.limit(abi.MaxInfoKey) - 1
}

// fitInfo drops, from an info object made for the caller, the keys that are too long for its buffers.
func (l *Library) fitInfo(i *info.Info) *info.Info {
	for _, key := range i.Keys() {
		if len(key) > l.longestKey() {
			i.Delete(key)
		}
	}
	return i
}

func (l *Library) nthKey(i *info.Info, n int, address word) error {
	key, err := i.Key(n)
	if err == nil {
		storeString(nonNull(address, "key"), len(key)+1, key)
	}
	return err
}

// storeSized stores as much of s as fits room bytes with its NUL, and returns the room for all of it.
func storeSized(address word, name string, room int, s string) int {
	if notNegative(room, "the length of "+name) > 0 {
		storeString(nonNull(address, name), room, s)
	}
	return len(s) + 1
}

func infoString(i *info.Info, key string, room int, address word) (needed int, found bool) {
	notNegative(room, "buflen")
	if value, ok := i.Get(key); ok {
		return storeSized(address, "value", room, value), true
	}
	return room, false
}

func infoValueLength(i *info.Info, key string, address word) bool {
	nonNull(address, "valuelen")
	value, ok := i.Get(key)
	if ok {
		store(address, 4, word(len(value)))
	}
	return ok
}

func (l *Library) checkInfoFree(i *info.Info) error {
	if i == l.world.environment {
		return mpierr.Info.New("MPI_INFO_ENV cannot be freed")
	}
	return nil
}
