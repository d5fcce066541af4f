package tool

import "golang.org/x/sys/unix"

// RandomBytes returns bytes that nobody can guess. Package crypto/rand would bring its ciphers and their tables into every rank.
func RandomBytes(n int) []byte {
	b := make([]byte, n)
	for {
		if _, err := unix.Getrandom(b, 0); err == nil {
			return b
		} else if err != unix.EINTR {
			panic(err)
		}
	}
}
