package shmem

import "golang.org/x/sys/cpu"

var haveStringMove = cpu.X86.HasERMS

// stringMove is REP MOVSB, whose stores all come before any later one.
//
//go:noescape
func stringMove(dst, src *byte, n int)
