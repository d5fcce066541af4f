package bind

import (
	"mpigo/capi/abi"
	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/rma"
)

var _ = onOpen(func(l *Library) {
	l.wins.open(l, winKind, abi.Wins, mpierr.Win, "window")
	l.winAttributes.open(l, &l.wins, "MPI_WIN_", (*rma.Win).Attributes, l.windowAttribute)
})

// The standard ABI's numbers for the keys of a window, and for the one memory model in use.
const (
	winBaseKey = 601 + iota
	winDispUnitKey
	winSizeKey
	winFlavorKey
	winModelKey

	unifiedModel = 321
)

func (l *Library) windowAttribute(w *rma.Win, key int) (attribute, bool) {
	switch key {
	case winBaseKey:
		return attribute{languageC, word(w.Base())}, true
	case winSizeKey:
		return attribute{languageFortran2, word(w.Size())}, true
	case winDispUnitKey:
		return intAttribute(w.DispUnit()), true
	case winFlavorKey:
		return intAttribute(int(l.choiceWord(abi.Flavors, int(w.Flavor())))), true
	case winModelKey:
		return intAttribute(int(l.choiceWord(abi.Models, unifiedModel))), true
	}
	refuse(mpierr.Keyval, "the attribute key is predefined for communicators, not for windows")
	return attribute{}, false
}

func winName(w *rma.Win) string {
	if w == nil {
		return "MPI_WIN_NULL"
	}
	return w.Name()
}

func baseOf(w *rma.Win) word {
	if w == nil {
		return 0
	}
	return word(w.Base())
}

func target(rank, disp, count int, t *datatype.Type) rma.Target {
	return rma.Target{Rank: rank, Disp: disp, Count: count, Type: t}
}
