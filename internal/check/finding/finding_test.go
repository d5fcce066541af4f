package finding

import (
	"encoding/json"
	"strings"
	"testing"

	"mpigo/internal/symbol"
)

func callIn(path string) Call { return Call{Place: Place{Site: symbol.Site{Path: path}}} }

func TestRules(t *testing.T) {
	hdf5, own := callIn("/usr/lib/libhdf5_openmpi.so.103"), callIn("/home/a/solver")
	script := Call{Place: Place{Source: symbol.Source{File: "/site-packages/petsc4py/io.py"}}}
	for _, c := range []struct {
		list  string
		calls []Call
		want  bool
	}{
		{"", []Call{own}, false},
		{" Leak ,,\r\n", []Call{own}, true},
		{"habit", []Call{own}, false},
		{"leak: libhdf5", []Call{hdf5}, true},
		{"all:hdf5", []Call{hdf5, hdf5}, true},
		{"all:hdf5", []Call{hdf5, own}, false},
		{"all:hdf5,leak:solver", []Call{hdf5, own}, true},
		{"all:/usr/lib/", []Call{hdf5}, true},
		{"all:petsc4py", []Call{script}, true},
	} {
		rules, err := ParseRules(c.list)
		if got := rules.Silences(&Finding{Kind: Leak, Calls: c.calls}); err != nil || got != c.want {
			t.Errorf("%q on %v: %v, %v", c.list, c.calls, got, err)
		}
	}
	for _, list := range []string{"libhdf5", "leak:", ":libhdf5"} {
		if _, err := ParseRules(list); err == nil {
			t.Errorf("%q was accepted", list)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	ledger := Ledger{Resolve: func(sites []symbol.Site) []symbol.Source { return nil }}
	place := Place{Procedure: "MPI_Send", Source: symbol.Source{File: "/work/a \"b\"#.c", Line: 3}}
	ledger.Add(&Finding{Kind: Leak, Text: "\"x\"\x1b\\\xff [a](1)", Calls: []Call{{Place: place}}, Count: 1, Ranks: []int{0, 2}})
	sarif := ledger.SARIF("/work")
	if !json.Valid(sarif) || !strings.Contains(string(sarif), `"uri": "a%20%22b%22%23.c"`) || strings.Contains(string(sarif), "[a]") {
		t.Errorf("%s", sarif)
	}
	if text := ledger.Unshown(Note)[0]; strings.Contains(text, "\x1b") {
		t.Errorf("%q would steer a terminal", text)
	}
}
