package finding

import (
	"fmt"
	"slices"
	"strings"

	"mpigo/internal/tool"
)

// Rules say which findings are silenced.
type Rules []rule

type rule struct {
	kind    *Kind  // nil for all
	library string // "" for anywhere
}

// ParseRules reads the value of MPIGO_CHECK_IGNORE.
func ParseRules(text string) (rules Rules, err error) {
	names := []string{"all"}
	for _, k := range Kinds {
		names = append(names, k.Name)
	}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		name, library, hasLibrary := strings.Cut(entry, ":")
		name, library = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(library)
		switch at := slices.Index(names, name); {
		case name == "" && !hasLibrary:
		case at < 0:
			return nil, fmt.Errorf("%q is no kind of finding%s; for a library write all:NAME. The kinds are %s",
				name, tool.Suggest(name, names), strings.Join(names[1:], ", "))
		case hasLibrary && library == "":
			return nil, fmt.Errorf("the name of a library must follow %q", name+":")
		case at == 0:
			rules = append(rules, rule{nil, library})
		default:
			rules = append(rules, rule{Kinds[at-1], library})
		}
	}
	return rules, nil
}

// Silences reports whether a rule covers each of a finding's MPI calls. One call elsewhere may be the user's to mend.
func (rules Rules) Silences(f *Finding) bool {
	return !slices.ContainsFunc(f.Calls, func(c Call) bool { return !c.Aside && !rules.Cover(f.Kind, c.Place) })
}

// Cover reports whether a rule names a kind at a place.
func (rules Rules) Cover(k *Kind, p Place) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return (r.kind == nil || r.kind == k) && r.contains(p) })
}

// contains goes by the source file where that is known from the start, since the library is then the interpreter's.
func (r rule) contains(p Place) bool {
	if p.Source.File != "" {
		return strings.Contains("/"+p.Source.File, "/"+strings.TrimPrefix(r.library, "/"))
	}
	if strings.Contains(r.library, "/") {
		return strings.Contains(p.Site.Path, r.library)
	}
	name := p.Site.Path[strings.LastIndexByte(p.Site.Path, '/')+1:]
	return strings.HasPrefix(name, r.library) || strings.HasPrefix(name, "lib"+r.library)
}
