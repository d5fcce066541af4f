package datatype

import (
	"unsafe"

	"mpigo/internal/gpu"
)

// Device memory faults if the host touches it. A buffer that Locate has found there is never Contiguous,
// so whoever holds it falls back on Pack, Unpack and Copy, and those go through the driver.

// Locate returns b, marked if any of its data is in a GPU's memory. It may come before Check.
func (b Buffer) Locate(devices *gpu.Devices) Buffer {
	if devices.Absent() || b.home != nil || b.Type == nil || b.Count <= 0 || b.Type.size == 0 {
		return b
	}
	if memory := b.findDevice(devices); memory != nil {
		b.home = &home{device: memory}
	}
	return b
}

func (b Buffer) findDevice(devices *gpu.Devices) *gpu.Memory {
	// Only a type of addresses is meant to join separate objects, so only there is every run asked about.
	if b.Base == nil {
		for run := range b.Type.Runs(0, b.Type.size) {
			if memory := b.findAtEither(devices, run.Disp, run.Disp+(run.Count-1)*run.Stride); memory != nil {
				return memory
			}
		}
		return nil
	}
	if b.Count <= b.Type.joined {
		return devices.Locate(b.addressAt(b.Type.start))
	}
	low, high := b.Type.Span(b.Count)
	return b.findAtEither(devices, low, high-1)
}

func (b Buffer) findAtEither(devices *gpu.Devices, first, last int) *gpu.Memory {
	if memory := devices.Locate(b.addressAt(first)); memory != nil || first == last {
		return memory
	}
	return devices.Locate(b.addressAt(last))
}

func (b Buffer) addressAt(disp int) uintptr { return uintptr(b.Base) + uintptr(disp) }

// Device returns the way to a buffer that Locate has marked, and nil for any other.
func (b Buffer) Device() *gpu.Memory {
	if b.home == nil {
		return nil
	}
	return b.home.device
}

// OnDevice reports whether Locate has marked the buffer.
func (b Buffer) OnDevice() bool { return b.home != nil && b.home.device != nil }

// OnHost returns b if the host can reach it, and else a copy that it can, with the same layout.
func (b Buffer) OnHost() Buffer {
	if !b.OnDevice() {
		return b
	}
	copied := Scratch(b.Count, b.Type)
	Copy(copied, b)
	return copied
}

// DeviceAddress returns where a marked buffer's packed form lies, if that is one piece of one allocation.
func (b Buffer) DeviceAddress() (address uintptr, ok bool) {
	address = b.addressAt(b.Type.start)
	return address, b.Count <= b.Type.joined && b.home.device.Holds(address, b.Size())
}

// StartPack has the device begin to copy n bytes of a marked buffer's packed form, from offset on,
// to an address in pinned or device memory. A fence of the buffer's Device tells when it is done.
func (b Buffer) StartPack(to uintptr, offset, n int) { b.startMove(to, offset, n, false) }

// StartUnpack has the device begin to copy n bytes, from an address in pinned or device memory,
// into a marked buffer's packed form from offset on.
func (b Buffer) StartUnpack(from uintptr, offset, n int) { b.startMove(from, offset, n, true) }

func (b Buffer) startMove(packed uintptr, offset, n int, unpack bool) {
	m := mover{unpack: unpack, device: b.home}
	m.span(&b.Type.tiled, int(uintptr(b.Base)), int(packed), offset, n)
}

// piecesOnDevice has the device start a strided copy. The mover's positions are addresses.
func (m *mover) piecesOnDevice(address, stride, packed, packedStride, length, count int) {
	if m.unpack {
		m.device.device.Write(gpu.Rows{To: uintptr(address), ToStride: stride, From: uintptr(packed), FromStride: packedStride, Length: length, Count: count})
	} else {
		m.device.device.Read(gpu.Rows{From: uintptr(address), FromStride: stride, To: uintptr(packed), ToStride: packedStride, Length: length, Count: count})
	}
}

// copyOnDevice copies n packed bytes between buffers of which one or both are on a device.
func copyOnDevice(dst, src Buffer, n int) {
	if dst.OnDevice() && src.OnDevice() {
		if to, ok := dst.DeviceAddress(); ok {
			src.StartPack(to, 0, n)
			src.Device().Wait()
			return
		}
		if from, ok := src.DeviceAddress(); ok {
			dst.StartUnpack(from, 0, n)
			dst.Device().Wait()
			return
		}
	}
	copyThroughChunk(dst, src, n)
}

func copyThroughChunk(dst, src Buffer, n int) {
	device := src.Device()
	if device == nil {
		device = dst.Device()
	}
	chunk := device.Chunk()
	defer chunk.Release()
	for offset := 0; offset < n; offset += gpu.ChunkSize {
		part := chunk.Bytes[:min(gpu.ChunkSize, n-offset)]
		src.movePinned(part, offset, false)
		dst.movePinned(part, offset, true)
	}
}

func (b Buffer) movePinned(pinned []byte, offset int, unpack bool) {
	if !b.OnDevice() {
		b.move(pinned, offset, unpack)
		return
	}
	defer b.Device().Wait() // also after a failure, so that no copy outlasts the chunk's loan
	b.startMove(uintptr(unsafe.Pointer(unsafe.SliceData(pinned))), offset, len(pinned), unpack)
}
