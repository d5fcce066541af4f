//go:build !amd64

package shmem

const haveStringMove, spending = false, false

func stringMove(dst, src *byte, n int) { panic("shmem: no string move on this processor") }

func spendingMove(dst, src *byte, n int) { panic("shmem: no spending on this processor") }
