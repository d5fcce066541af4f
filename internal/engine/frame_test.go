package engine

import (
	"encoding/binary"
	"slices"
	"testing"

	"mpigo/internal/datatype"
	"mpigo/internal/tool"
	"mpigo/provider"
	"mpigo/provider/sim"
)

// frames joins frames for the fuzzer: each after a byte with its length.
func frames(all ...[]byte) (script []byte) {
	for _, frame := range all {
		script = append(append(script, byte(len(frame))), frame...)
	}
	return script
}

// FuzzFrames has an engine with transfers in every state take any frames. It may end the job, but
// must not panic or write outside a receive's buffer.
func FuzzFrames(f *testing.F) {
	posted, unposted := Envelope{Source: 1, Tag: 1}, Envelope{Source: 1, Tag: 9}
	for k := eagerFrame; k <= exposedFrame; k++ {
		for _, v := range []Envelope{posted, unposted} {
			for _, size := range []int{8, 200, -1, 1 << 62} {
				o := offer{header: v.header(k), size: size, sender: 5}
				c := control{word: uint64(k), sender: 1, receiver: 2, offset: 4, length: size}
				data := control{word: uint64(dataFrame), offset: 8}
				f.Add(frames(bytesOf(&o), bytesOf(&c), slices.Concat(bytesOf(&data), make([]byte, 8))))
				f.Add(frames(bytesOf(&c), slices.Concat(bytesOf(&o), make([]byte, 8))))
			}
		}
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		settings, _ := tool.Read(nil)
		endpoint, ended := sim.NewNetwork(2, sim.Options{}).Endpoint(0), false
		e, _ := New(Config{
			Size: 2, Settings: settings, Gate: new(Gate), Sleeper: endpoint,
			Route: func(int) (provider.Provider, error) { return endpoint, nil }, Fatal: func(error) { ended = true },
		})
		e.AddProvider(endpoint)
		memory := make([]byte, 3*64)
		e.Send(new(Request), e.Peer(1), posted, datatype.OfBytes(make([]byte, 100)), true)
		e.Receive(new(Request), AnyPeer, posted, datatype.OfBytes(memory[64:128]))
		for len(script) > 0 && !ended {
			length := min(int(script[0]), len(script)-1)
			frame := append(make([]byte, 0, 256), script[1:1+length]...) // aligned
			(*sink)(e).Deliver(1, frame)
			script = script[1+length:]
		}
		if !ended {
			e.Receive(new(Request), AnyPeer, Envelope{Source: AnySource, Tag: AnyTag}, datatype.OfBytes(memory[64:128]))
			e.Progress()
		}
		for at := 0; at < 64; at += 8 {
			if binary.NativeEndian.Uint64(memory[at:])|binary.NativeEndian.Uint64(memory[128+at:]) != 0 {
				t.Fatalf("bytes outside the buffer were written: %v", memory)
			}
		}
	})
}
