// Package rma is MPI's one-sided communication: windows, and the memory that suits them.
package rma
