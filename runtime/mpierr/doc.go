// Package mpierr has the classes of MPI's errors. Every error of mpigo's has one:
//
//	if errors.Is(err, mpierr.Truncate) { ... }
package mpierr
