package bind

import (
	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/runtime/datatype"
	"mpigo/runtime/mpierr"
	"mpigo/runtime/rma"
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

// mayShortcut reports whether C may be told of windows and receives. Its tables suit one thread at a time.
func (l *Library) mayShortcut() bool { return !l.process.Engine().Gate.Shared() && !l.tracing() }

// rememberTarget lets C do the next puts, gets and flushes on a target, if they are that simple.
// Every call that closes an epoch ends that with host.ForgetWindows.
func (l *Library) rememberTarget(handle word, w *rma.Win, rank int) {
	if s, ok := w.Direct(rank); ok && l.mayShortcut() {
		host.RememberTarget(handle&l.wins.mask, rank, word(s.Base), s.Size, s.DispUnit, w.Passive())
	}
}

// rememberCopy is rememberTarget after a put or a get, with its arguments.
func (l *Library) rememberCopy(a *host.Args, w *rma.Win, rank int, t *datatype.Type) {
	const datatypeArgument, windowArgument = 6, 7
	if handle := a[datatypeArgument] & l.datatypes.mask; l.datatypes.isFixed(handle) && t.Dense() && l.mayShortcut() {
		host.RememberElement(handle, t.Size())
		l.rememberTarget(a[windowArgument], w, rank)
	}
}

func (l *Library) rememberWindow(handle word, w *rma.Win) {
	if w.Passive() && w.AllDirect() && l.mayShortcut() {
		host.RememberWindow(handle & l.wins.mask)
	}
}
