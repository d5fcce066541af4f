package spec

import (
	"fmt"
	"slices"
	"strings"
)

func parse(text string) ([]*Procedure, error) {
	var entries []*Procedure
	for number, line := range strings.Split(text, "\n") {
		body := strings.TrimSpace(line)
		switch code, isCode := strings.CutPrefix(body, "> "); {
		case body == "" || body[0] == '#':
		case body[0] == line[0]:
			p, err := parseHead(body)
			if err != nil {
				return nil, fmt.Errorf("%d: %w", number+1, err)
			}
			entries = append(entries, p)
		case entries == nil:
			return nil, fmt.Errorf("%d: an indented line before any procedure", number+1)
		case isCode:
			entries[len(entries)-1].Code = append(entries[len(entries)-1].Code, code)
		default:
			p := entries[len(entries)-1]
			p.Summary = strings.TrimSpace(p.Summary + " " + body)
		}
	}
	return withTwins(entries)
}

func withTwins(entries []*Procedure) (all []*Procedure, err error) {
	for _, p := range entries {
		if p.Summary == "" || p.Has(Native) != (p.Code == nil) {
			return nil, fmt.Errorf(" %s needs a summary, and Go code unless it is native", p.Name)
		}
		if p.Has(Extension) != entries[0].Has(Extension) {
			return nil, fmt.Errorf(" %s: extensions need a file of their own", p.Name)
		}
		all = append(all, p)
		if !p.Large && !p.Has(Single) && !p.Has(Extension) && slices.ContainsFunc(p.Params, func(p Param) bool { return p.Kind.LargeC != "" }) {
			twin := *p
			twin.Name, twin.Large = p.Name+"_c", true
			all = append(all, &twin)
		}
	}
	return all, nil
}

func parseHead(head string) (*Procedure, error) {
	open, end := strings.IndexByte(head, '('), strings.LastIndexByte(head, ')')
	if open < 0 || end < open {
		return nil, fmt.Errorf("want NAME(PARAMETERS), not %q", head)
	}
	p := &Procedure{Name: head[:open], Large: strings.HasSuffix(head[:open], "_c")}
	for _, text := range splitParams(head[open+1 : end]) {
		param, err := parseParam(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		p.Params = append(p.Params, param)
	}
	for word := range strings.FieldsSeq(head[end+1:]) {
		if kind, ok := strings.CutPrefix(word, "returns="); ok && kindNamed(kind) != nil {
			p.Returns = kindNamed(kind)
		} else if slices.Contains(flags, Flag(word)) {
			p.Flags = append(p.Flags, Flag(word))
		} else {
			return nil, fmt.Errorf("%s: no flag %q", p.Name, word)
		}
	}
	p.Name = p.Prefix() + p.Name
	return p, nil
}

// splitParams splits at the commas outside brackets.
func splitParams(list string) (params []string) {
	start, depth := 0, 0
	for i, c := range list + "," {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == ',' && depth == 0 && i > start:
			params = append(params, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	return params
}

func parseParam(text string) (Param, error) {
	p := Param{Direction: In}
	head, length, isArray := strings.Cut(text, "[")
	p.Array, p.Length = isArray, strings.TrimSuffix(length, "]")
	words := strings.Fields(head)
	if len(words) < 2 {
		return p, fmt.Errorf("want NAME KIND, not %q", text)
	}
	kind, optional := strings.CutSuffix(words[len(words)-1], "?")
	p.Name, p.Kind, p.Optional = words[0], kindNamed(kind), optional
	if p.Kind == nil {
		return p, fmt.Errorf("no kind %q", kind)
	}
	for _, word := range words[1 : len(words)-1] {
		switch d := Direction(word); d {
		case In, Out, InOut, Freed:
			p.Direction = d
		case "raw":
			p.Raw = true
		default:
			return p, fmt.Errorf("no direction %q", word)
		}
	}
	p.Weights = p.Array && strings.HasSuffix(p.Name, "weights")
	form := p.Kind.Form
	p.Raw = p.Raw || form == Literal || form == Callback || form == String && p.Direction != In || form == Status && p.Array
	return p, nil
}
