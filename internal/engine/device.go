package engine

import (
	"fmt"

	"mpigo/internal/gpu"
)

// A message in device memory goes in frames like any other, through a stage that overlaps the
// device's copies with the link's. A long one between two devices of a host goes another way:
//
//	offer          its address is inDeviceMemory
//	deviceAccept   the receiver names a gpu.Target for a range: its buffer, or else a landing
//	copied         the sender has written the range there; the next range follows, if it was a landing
//	or declined    the sender cannot map the target, and the receiver accepts the rest in frames
//
// The sender writes, and not the receiver reads, so that its buffer may have any datatype and be any kind of memory.

// inDeviceMemory stands for the address in an offer whose data the host cannot reach.
const inDeviceMemory = 1

// pack fills dst with a send's bytes from offset on.
func (r *Request) pack(dst []byte, offset int) {
	if r.buffer.OnDevice() && r.staged(len(dst), r.Size) {
		r.stage.Pack(dst, offset)
	} else {
		r.buffer.Pack(dst, offset)
	}
}

// staged reports whether a piece of a transfer that ends at end can go through a stage.
func (r *Request) staged(piece, end int) bool {
	if r.stage == nil && piece < end {
		r.stage = r.buffer.NewStage(end)
	}
	return r.stage != nil
}

func (r *Request) storeOnDevice(data []byte, offset int) {
	if r.staged(len(data), r.Received()) {
		r.stage.Unpack(data, offset)
	} else {
		r.buffer.Unpack(data, offset)
	}
}

func (r *Request) closeStage() {
	stage := r.stage
	r.stage = nil
	stage.Close()
}

// A deviceAccept is a control and where the bytes are to go.
type deviceAccept struct {
	control
	target gpu.Target
}

// acceptOnDevice asks the sender to write the wanted bytes to this rank's device, and reports whether it could.
func (e *Engine) acceptOnDevice(r *Request, sender uint64) bool {
	if r.Peer.link == nil {
		e.dial(r.Peer)
	}
	if !r.buffer.OnDevice() || r.Peer.remote != nil {
		return false
	}
	device := r.buffer.Device()
	if address, ok := r.buffer.DeviceAddress(); ok {
		if target, ok := device.Export(address, r.Received()); ok {
			device.Wait() // the sender's stream does not follow what this program has queued for the buffer
			e.sendDeviceAccept(r, sender, 0, r.Received(), target)
			return true
		}
	}
	r.landing = device.Landing()
	if r.landing == nil {
		return false
	}
	e.acceptInLanding(r, sender, 0)
	return true
}

func (e *Engine) acceptInLanding(r *Request, sender uint64, offset int) {
	e.sendDeviceAccept(r, sender, offset, min(gpu.LandingSize, r.Received()-offset), r.landing.Target)
}

func (e *Engine) sendDeviceAccept(r *Request, sender uint64, offset, length int, target gpu.Target) {
	a := deviceAccept{control{word: uint64(deviceAcceptFrame), sender: sender, receiver: e.register(r), offset: offset, length: length}, target}
	e.sendFrame(r.Peer, bytesOf(&a), nil)
}

func (e *Engine) onDeviceAccept(p *Peer, a *deviceAccept) bool {
	r, t := e.acceptedSend(p, &a.control), &a.target
	if r == nil || !r.buffer.OnDevice() || t.Offset < 0 || a.length > t.Size-t.Offset {
		return false
	}
	device := r.buffer.Device()
	mapping, address := device.Import(p.ID, t)
	if mapping == nil {
		e.sendControl(p, declinedFrame, a.control)
		return true
	}
	r.buffer.StartPack(address, a.offset, a.length)
	e.AddTask(&deviceCopy{e, p, r, a.control, mapping, device.Fence()})
	return true
}

// A deviceCopy is the task that tells the receiver when the sender's device has written a range.
type deviceCopy struct {
	engine  *Engine
	peer    *Peer
	send    *Request
	accept  control
	mapping *gpu.Mapping
	fence   gpu.Fence
}

// Step always says that it has moved: the device rings no doorbell, so the rank must not sleep.
func (c *deviceCopy) Step() (moved, finished bool) {
	e := c.engine
	finished, err := c.fence.Poll()
	if err != nil {
		e.config.Fatal(fmt.Errorf("the copy of a message to the GPU memory of rank %d failed: %w", c.peer.ID, err))
	}
	if finished {
		c.mapping.Release()
	}
	if finished && c.peer.lost == nil {
		e.sendControl(c.peer, copiedFrame, c.accept)
		e.accountBytes(c.send, c.accept.length)
	}
	return true, finished
}

// onDeviceAnswer takes a copied or a declined frame, which repeats the range of the accept.
func (e *Engine) onDeviceAnswer(p *Peer, k kind, c *control) bool {
	r := e.transfers[c.receiver]
	if r == nil || r.Peer != p || r.state != receiving || c.offset < 0 || c.length <= 0 || c.length > r.missing || c.offset > r.Received()-c.length {
		return false
	}
	if k == declinedFrame {
		r.releaseLanding()
		e.sendControl(p, acceptFrame, control{sender: c.sender, receiver: c.receiver, offset: c.offset, length: r.Received() - c.offset})
		return true
	}
	if r.landing != nil {
		r.buffer.StartUnpack(r.landing.Address(), c.offset, c.length)
		r.buffer.Device().Wait()
		if next := c.offset + c.length; next < r.Received() {
			e.acceptInLanding(r, c.sender, next)
		} else {
			r.releaseLanding()
		}
	}
	e.accountBytes(r, c.length)
	return true
}

func (r *Request) releaseLanding() {
	if r.landing != nil {
		r.landing.Release()
		r.landing = nil
	}
}
