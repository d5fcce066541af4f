package bind

import (
	"mpigo/capi/host"
	"mpigo/internal/datatype"
	"mpigo/internal/gpu"
)

// devices are the process's GPUs, where buffer finds them without a Library.
var devices *gpu.Devices

var _ = onOpen(func(l *Library) { devices = l.process.Devices() })

var _ = register([]procedure{
	{name: "asking for CUDA support", anytime: true, call: func(_ *Library, a *host.Args) error {
		store(a[0], 4, truth(devices.Supported()))
		return nil
	}},
	{name: "copying an array section", anytime: true, untraced: true, call: copySection},
})

// copySection is mpigo_copy_on_device of capi/host/fortran.h.
func copySection(l *Library, a *host.Args) error {
	base, element, rank, extents, strides, packed, unpack, onDevice := a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]
	if devices.Locate(base) == nil {
		return nil
	}
	store(onDevice, 4, 1)
	t, err := datatype.Contiguous(int(element), datatype.Byte)
	for d := word(0); d < rank && err == nil; d++ {
		t, err = datatype.Hvector(*at[int](extents + 8*d), 1, *at[int](strides + 8*d), t)
	}
	if err != nil {
		return err
	}
	t.Commit()
	_, err = datatype.Native.Transfer(buffer(l.address(base), 1, t), packedBytes(l.address(packed), t.Size()), 0, unpack != 0)
	return err
}
