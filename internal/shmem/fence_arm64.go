package shmem

// Fence keeps later loads from passing earlier stores. An atomic swap would not do here: a processor
// without the atomics of ARMv8.1 makes it of a load and a store, which plain accesses can pass.
func Fence()
