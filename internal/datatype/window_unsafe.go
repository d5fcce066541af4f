package datatype

import "unsafe"

// Scatter is Unpack into a window that holds only the displacements from start on, among items
// without end. The bytes must ascend and lie inside the window.
func (t *Type) Scatter(window []byte, start int, src []byte, offset int) {
	t.moveInWindow(window, start, src, offset, true)
}

// Gather fills dst with the packed form from offset on, out of a window that holds only the displacements from start on.
func (t *Type) Gather(window []byte, start int, dst []byte, offset int) {
	t.moveInWindow(window, start, dst, offset, false)
}

func (t *Type) moveInWindow(window []byte, start int, packed []byte, offset int, unpack bool) {
	if len(packed) > 0 {
		_, _ = window[t.Displacement(offset)-start], window[t.Displacement(offset+len(packed)-1)-start]
		m := mover{unsafe.Pointer(unsafe.SliceData(window)), unsafe.Pointer(unsafe.SliceData(packed)), unpack}
		m.span(&t.tiled, -start, 0, offset, len(packed))
	}
}
