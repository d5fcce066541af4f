// Package rma is MPI's one-sided communication. Start with [NewWindow], whose memory is a slice on each rank.
//
// An operation needs an open epoch, from [Win.Fence], [Win.Start], [Win.Lock] or [Win.LockAll],
// and is complete when that is closed or flushed.
package rma
