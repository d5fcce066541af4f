package watch

import (
	"context"
	"encoding/binary"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// A function that waits in time.AfterFunc has no goroutine yet, and Go shows no timers. So all that can be
// known is whether the program has such a call anywhere, which its machine code tells.

// usesAfterFunc reports whether the program's own code, or a module's, calls time.AfterFunc or context.AfterFunc.
var usesAfterFunc = sync.OnceValue(func() bool {
	anchor := reflect.ValueOf(time.AfterFunc).UnsafePointer()
	targets := []uintptr{uintptr(anchor), reflect.ValueOf(context.AfterFunc).Pointer()}
	start, code := machineCode(anchor)
	for at := range len(code) - longestCall {
		place := start + uintptr(at)
		if target := callTarget(place, code[at:]); target != 0 && slices.Contains(targets, target) && isPrograms(runtime.FuncForPC(place).Name()) {
			return true
		}
	}
	return false
})

// machineCode returns all of Go's that lies around an address.
func machineCode(anchor unsafe.Pointer) (start uintptr, code []byte) {
	reach := func(direction int) (offset int) {
		for step := 1 << 20; step > 0; step /= 2 {
			for runtime.FuncForPC(uintptr(anchor)+uintptr(offset+direction*step)) != nil {
				offset += direction * step
			}
		}
		return offset
	}
	low, high := reach(-1), reach(1)
	first := unsafe.Add(anchor, low)
	return uintptr(first), unsafe.Slice((*byte)(first), high-low)
}

const longestCall = 5

// callTarget returns where a direct call at this place leads, or 0 if there is none.
func callTarget(place uintptr, code []byte) uintptr {
	const x86Call, armCall = 0xe8, 0b100101
	switch word := binary.LittleEndian.Uint32(code); {
	case runtime.GOARCH == "amd64" && code[0] == x86Call:
		return place + longestCall + uintptr(int32(binary.LittleEndian.Uint32(code[1:])))
	case runtime.GOARCH == "arm64" && word>>26 == armCall:
		return place + uintptr(int32(word<<6)>>4)
	}
	return 0
}

// isPrograms reports whether a function is neither the standard library's nor mpigo's.
func isPrograms(function string) bool {
	paths := []string{"main"}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			paths = append(paths, module.Path)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		return path != "" && path != "mpigo" && (strings.HasPrefix(function, path+".") || strings.HasPrefix(function, path+"/"))
	})
}
