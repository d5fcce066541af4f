//go:build !amd64

package shmem

const haveStringMove, spending, claiming = false, false, false

func stringMove(dst, src *byte, n int) { panic("shmem: no string move on this processor") }

func claimingMove(dst, src *byte, n int) { panic("shmem: no claiming on this processor") }

func spendingMove(dst, src *byte, n int) { panic("shmem: no spending on this processor") }
