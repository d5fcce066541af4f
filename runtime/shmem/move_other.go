//go:build !amd64

package shmem

const haveStringMove = false

func stringMove(dst, src *byte, n int) { panic("shmem: no string move on this processor") }
