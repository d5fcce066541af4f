package main

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"slices"

	"github.com/google/pprof/profile"
)

const goLanguage = 0x16 // DW_LANG_Go

type symbolizer struct {
	data    *dwarf.Data
	profile *profile.Profile // its locations are sorted by address
	lines   map[*profile.Location]int64
}

// symbolize gives each location in Go code its lines, the innermost inlined call's first.
func symbolize(p *profile.Profile, library string) error {
	file, err := elf.Open(library)
	if err != nil {
		return err
	}
	defer file.Close()
	s := symbolizer{profile: p, lines: map[*profile.Location]int64{}}
	s.data, err = file.DWARF()
	if err != nil {
		return err
	}
	slices.SortFunc(p.Location, func(a, b *profile.Location) int { return cmp.Compare(a.Address, b.Address) })
	for entries := s.data.Reader(); err == nil; {
		var entry *dwarf.Entry
		entry, err = entries.Next()
		switch {
		case entry == nil:
			return err
		case entry.Tag == dwarf.TagCompileUnit && entry.Val(dwarf.AttrLanguage) != int64(goLanguage):
			entries.SkipChildren()
		case entry.Tag == dwarf.TagCompileUnit:
			err = s.readLines(entry)
		case entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine:
			err = s.addFrame(entry)
		}
	}
	return err
}

func (s *symbolizer) between(low, high uint64) []*profile.Location {
	find := func(address uint64) int {
		i, _ := slices.BinarySearchFunc(s.profile.Location, address, func(l *profile.Location, a uint64) int { return cmp.Compare(l.Address, a) })
		return i
	}
	return s.profile.Location[find(low):find(max(low, high))]
}

func (s *symbolizer) readLines(unit *dwarf.Entry) error {
	rows, err := s.data.LineReader(unit)
	row, next := dwarf.LineEntry{EndSequence: true}, dwarf.LineEntry{}
	for ; rows != nil && rows.Next(&next) == nil; row = next {
		if row.EndSequence {
			continue
		}
		for _, l := range s.between(row.Address, next.Address) {
			s.lines[l] = int64(row.Line)
		}
	}
	return err
}

// addFrame relies on the order of the entries: a function comes before those inlined into it.
func (s *symbolizer) addFrame(entry *dwarf.Entry) error {
	ranges, err := s.data.Ranges(entry)
	for _, r := range ranges {
		for _, l := range s.between(r[0], r[1]) {
			if len(l.Line) > 0 {
				l.Line[0].Line, _ = entry.Val(dwarf.AttrCallLine).(int64)
			}
			l.Line = slices.Insert(l.Line, 0, profile.Line{Function: s.function(entry), Line: s.lines[l]})
		}
	}
	return err
}

// function has its first line too, from which the compiler counts those of its calls. Compact merges the duplicates.
func (s *symbolizer) function(entry *dwarf.Entry) *profile.Function {
	if origin, inlined := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset); inlined {
		entries := s.data.Reader()
		entries.Seek(origin)
		entry, _ = entries.Next()
	}
	f := &profile.Function{ID: uint64(len(s.profile.Function) + 1)}
	f.Name, _ = entry.Val(dwarf.AttrName).(string)
	f.StartLine, _ = entry.Val(dwarf.AttrDeclLine).(int64)
	s.profile.Function = append(s.profile.Function, f)
	return f
}
