// Package file is MPI-IO: files that the ranks of a communicator open together. Start with [Open] and [SetViewOf].
//
// Offsets count the values of the current view; displacements and sizes count bytes. A collective
// call that fails on one rank still takes part, so that no other rank is left waiting.
package file

import (
	innerdatatype "mpigo/internal/datatype"
	innerfile "mpigo/internal/file"
	"mpigo/runtime/info"
)

// SetView changes this rank's view and puts both pointers at its start. It is collective.
func (f *File) SetView(v View, hints *info.Info) error {
	twin := (*innerfile.File)(f)
	defer twin.Process().BeginCall().End()
	if err := twin.CheckLive(); err != nil {
		return err
	}
	return twin.SetView(innerfile.View{
		Displacement: v.Displacement, Representation: v.Representation,
		Etype: (*innerdatatype.Type)(v.Etype), Filetype: (*innerdatatype.Type)(v.Filetype),
	}, nil, hints)
}
