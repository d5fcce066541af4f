package shm

import "mpigo/internal/tool"

// KernelCopyAllowed reports whether the settings let one rank reach another's private memory.
func KernelCopyAllowed(settings *tool.Settings) bool { return settings.Bool(kernelCopy) }
