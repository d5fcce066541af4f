package finding

import (
	"fmt"
	"path/filepath"
	"strings"

	"mpigo/internal/tool"
)

// The JSON is written by hand, since packages encoding/json and net/url would be linked into every rank.

// SARIF returns the findings as a log of SARIF 2.1.0. Files under root are named relative to it, as code scanning expects.
func (l *Ledger) SARIF(root string) []byte {
	l.resolve()
	var rules, results []string
	for _, k := range Kinds {
		rules = append(rules, fmt.Sprintf(`{"id": %s, "help": {"text": %s}, "defaultConfiguration": {"level": "%v"}}`, quote(k.Name), quote(k.Advice), k.Level))
	}
	for _, e := range l.byLevel() {
		results = append(results, e.result(root))
	}
	return fmt.Appendf(nil, `{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [{
"tool": {"driver": {"name": "mpigo", "version": %s, "rules": [
%s
]}},
"results": [
%s
]}]}
`, quote(tool.Version), strings.Join(rules, ",\n"), strings.Join(results, ",\n"))
}

func (f *Finding) result(root string) string {
	lines, locations := []string{f.Text}, []string(nil)
	for i, c := range f.Calls {
		lines = append(lines, c.String())
		locations = append(locations, fmt.Sprintf(`{"id": %d, "message": {"text": %s}%s}`, i, message(c.String()), c.physicalLocation(root)))
	}
	lines = append(lines, f.Kind.Advice)
	return fmt.Sprintf(`{"ruleId": %s, "level": "%v", "message": {"text": %s}, "occurrenceCount": %d, "properties": {"ranks": %s}, "locations": [%s], "relatedLocations": [%s]}`,
		quote(f.Kind.Name), f.Kind.Level, message(strings.Join(lines, "\n")), max(f.Count, 1), strings.ReplaceAll(fmt.Sprint(f.Ranks), " ", ", "),
		locations[0], strings.Join(locations[1:], ", "))
}

func (p Place) physicalLocation(root string) string {
	const form = `, "physicalLocation": {"artifactLocation": {"uri": "%s"}%s}`
	switch {
	case p.Source.Line > 0:
		return fmt.Sprintf(form, uri(p.Source.File, root), fmt.Sprintf(`, "region": {"startLine": %d}`, p.Source.Line))
	case p.Site.Path != "":
		return fmt.Sprintf(form, uri(p.Site.Path, root), "")
	}
	return ""
}

func uri(path, root string) string {
	var b strings.Builder
	if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	} else if filepath.IsAbs(path) {
		b.WriteString("file://")
	}
	for _, c := range []byte(path) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || strings.IndexByte("0123456789/-._~", c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

// message quotes a text in which SARIF would take square brackets for a link.
func message(text string) string {
	return quote(strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text))
}

func quote(text string) string {
	var b strings.Builder
	for _, r := range text { // a byte that is no UTF-8 comes as U+FFFD
		if r < ' ' || r == '"' || r == '\\' {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
