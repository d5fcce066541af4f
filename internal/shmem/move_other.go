//go:build !amd64

package shmem

const haveStringMove, dirtiesAfterRead, prefetchesForWrite = false, false, false

func stringMove(dst, src *byte, n int) { panic("shmem: no string move on this processor") }

func prefetchingMove(dst, src *byte, n int) { panic("shmem: no prefetching move on this processor") }

func dirtyingMove(dst, src *byte, n int) { panic("shmem: no dirtying move on this processor") }
