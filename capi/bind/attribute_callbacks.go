package bind

import (
	"runtime"

	"mpigo/capi/abi"
	"mpigo/capi/host"
)

// invokeAttributeFn calls one of a key's callbacks, in the key's language. The first argument is a
// handle of objects. The last outputs of the arguments are for the callback to fill in, and come back.
func (l *Library) invokeAttributeFn(k *keyval, function word, objects *abi.HandleType, outputs int, args ...word) (filled []word, result word) {
	cells := new([7]word) // room for Fortran's ierror
	var pinner runtime.Pinner
	pinner.Pin(cells)
	defer pinner.Unpin()
	copy(cells[:], args)
	firstPointer, count := len(args)-outputs, len(args)
	if k.madeBy != languageC {
		cells[0], firstPointer, count = word(l.toInt(objects, args[0])), 0, count+1
	}
	passed := *cells
	for i := firstPointer; i < count; i++ {
		passed[i] = wordOf(&cells[i])
	}
	l.process.Outside(func() { result = host.Invoke(function, passed[:count]...) })
	if k.madeBy != languageC {
		result = cells[len(args)]
	}
	return cells[len(args)-outputs : len(args)], result
}

func (l *Library) invokeCopy(k *keyval, objects *abi.HandleType, handle word, a *attribute) (copied *attribute, keep bool, err error) {
	out, result := l.invokeAttributeFn(k, k.copyFn, objects, 2, handle, k.number, k.extra, a.in(k.madeBy), 0, 0)
	if k.madeBy == languageFortran1 {
		out[0] = word(int32(out[0]))
	}
	return &attribute{k.madeBy, out[0]}, int32(out[1]) != 0, l.callbackError(result, "attribute's copy")
}

func (l *Library) invokeDelete(k *keyval, objects *abi.HandleType, handle word, a *attribute) error {
	_, result := l.invokeAttributeFn(k, k.deleteFn, objects, 0, handle, k.number, a.in(k.madeBy), k.extra)
	return l.callbackError(result, "attribute's delete")
}
