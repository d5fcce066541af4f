package report

import (
	_ "embed"
	"encoding/json"
	"io"
	"math"
	"strings"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.js
	pageScript string
)

// pageData is what page.js shows. Calls and messages are rows, to keep the page small.
type pageData struct {
	Title, Summary string
	Notes          []string
	Ranks          int
	End            float64
	Texts          []string
	Calls          [][]any // rank, thread, start, end, procedure, object
	Messages       [][]any // from, its thread, sent, to, its thread, received, bytes, whether of a collective
	Procedures     []*total
	Waits          []Wait
}

// Page writes one HTML file that needs nothing else.
func (t *Trace) Page(out io.Writer, title string) error {
	waits := t.Waits()
	d := pageData{Title: title, Summary: t.summary(), Notes: t.Notes(), Ranks: t.Ranks, End: t.End,
		Procedures: t.totals(byProcedure), Waits: waits[:min(len(waits), mostRows/2)]}
	indices := map[string]int{}
	text := func(s string) int {
		if _, known := indices[s]; !known {
			indices[s] = len(d.Texts)
			d.Texts = append(d.Texts, s)
		}
		return indices[s]
	}
	for _, c := range t.Calls {
		d.Calls = append(d.Calls, []any{c.Rank, c.Thread, c.Start, math.Round(c.End*1e3) / 1e3, text(c.Procedure), text(c.Object)})
	}
	for _, m := range t.Messages {
		from, to := m.Send, m.Receive
		d.Messages = append(d.Messages, []any{from.Rank, from.Thread / t.Ranks, from.Time, to.Rank, to.Thread / t.Ranks, to.Time, from.Args.Bytes, from.Args.Call != ""})
	}
	data, err := json.Marshal(d) // it escapes <, so no name can end the element that holds it
	if err == nil {
		_, err = strings.NewReplacer("@DATA@", string(data), "@SCRIPT@", pageScript).WriteString(out, pageHTML)
	}
	return err
}
