package datatype

import "unsafe"

// An Address is where a buffer starts. It keeps that memory alive. Take one from the Base of a Buffer.
type Address struct{ pointer unsafe.Pointer }

// AddressOf returns a pointer as the Go API shows it.
func AddressOf(p unsafe.Pointer) Address { return Address{p} }

// PointerAt undoes AddressOf.
func PointerAt(a Address) unsafe.Pointer { return a.pointer }
