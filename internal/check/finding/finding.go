// Package finding is what the checker has to say: the kinds of mistake, which of them are silenced,
// and how they are merged, printed and written as SARIF.
package finding

import (
	"slices"

	"mpigo/internal/check/wire"
	"mpigo/internal/symbol"
)

// A Place is a procedure, and where the program called it.
type Place struct {
	Procedure string
	Site      symbol.Site   // unknown for Go code
	Source    symbol.Source // known from the start for Go and Python, and otherwise looked up when it is shown
}

// A Call is one of those that a finding is about.
type Call struct {
	Place
	Rank int
	Does string // such as "sends 4 MPI_INT to rank 1"
	// Aside is true of a call that is not MPI's, such as malloc.
	Aside bool
}

// A Finding is all occurrences of one kind of mistake at the same places. Its words are those of the first.
type Finding struct {
	Kind  *Kind
	Text  string
	Calls []Call // the first is the one to look at
	Count int
	Ranks []int // of the first call, in order
}

// A key is what makes two findings the same.
type key struct {
	kind   *Kind
	places [2]Place
}

func (f *Finding) key() key {
	k := key{kind: f.Kind}
	for i, call := range f.Calls[:min(len(f.Calls), f.Kind.Places())] {
		k.places[i] = call.Place
	}
	return k
}

// AddRank adds a rank to Ranks.
func (f *Finding) AddRank(rank int) {
	if at, found := slices.BinarySearch(f.Ranks, rank); !found {
		f.Ranks = slices.Insert(f.Ranks, at, rank)
	}
}

// Write encodes the place.
func (p Place) Write(w *wire.Writer) {
	w.Text(p.Procedure)
	w.Text(p.Site.Path)
	w.Ints(int(p.Site.Offset))
	w.Text(p.Source.File)
	w.Ints(p.Source.Line)
}

// ReadPlace decodes what Place.Write wrote.
func ReadPlace(r *wire.Reader) Place {
	return Place{r.Text(), symbol.Site{Path: r.Text(), Offset: uint64(r.Int())}, symbol.Source{File: r.Text(), Line: r.Int()}}
}

// Write encodes the finding.
func (f *Finding) Write(w *wire.Writer) {
	w.Ints(slices.Index(Kinds, f.Kind))
	w.Text(f.Text)
	wire.WriteList(w, f.Calls, func(c Call, w *wire.Writer) {
		c.Place.Write(w)
		w.Ints(c.Rank)
		w.Text(c.Does)
		w.Bool(c.Aside)
	})
	w.Ints(f.Count)
	wire.WriteList(w, f.Ranks, func(rank int, w *wire.Writer) { w.Ints(rank) })
}

// Read decodes what Finding.Write wrote.
func Read(r *wire.Reader) *Finding {
	readCall := func(r *wire.Reader) Call { return Call{ReadPlace(r), r.Int(), r.Text(), r.Bool()} }
	return &Finding{Kinds[r.Int()], r.Text(), wire.ReadList(r, readCall), r.Int(), wire.ReadList(r, (*wire.Reader).Int)}
}
