package file

import (
	"errors"
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// callOn makes a system call that loads from or stores to a buffer. The kernel refuses a protected page
// with no signal, so a program that opens such pages from its handler of SIGSEGV gets its chance here.
func (s *storage) callOn(buffer []byte, stores bool, verb string, system func() error) error {
	err := s.call(verb, system)
	if errors.Is(err, unix.EFAULT) && openPages(buffer, stores) {
		err = s.call(verb, system)
	}
	return err
}

// openPages touches each page of a buffer, and reports whether it could.
func openPages(buffer []byte, forStores bool) (opened bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { recover() }()
	touchPages(buffer, forStores)
	return true
}

func touchPages(buffer []byte, forStores bool) {
	for i := 0; i < len(buffer); i += os.Getpagesize() {
		touch(&buffer[i], forStores)
	}
	if len(buffer) > 0 {
		touch(&buffer[len(buffer)-1], forStores)
	}
}

//go:noinline
func touch(b *byte, store bool) (value byte) {
	value = *b
	if store {
		put(b, value)
	}
	return value
}

//go:noinline
func put(b *byte, value byte) { *b = value }
