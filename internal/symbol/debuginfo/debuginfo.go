// Package debuginfo reads functions, files and lines from ELF symbols and DWARF.
package debuginfo

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"

	"github.com/ianlancetaylor/demangle"

	"mpigo/internal/symbol"
)

// Resolve is the symbol.Resolver that reads the files itself.
func Resolve(sites []symbol.Site) []symbol.Source {
	sources, modules := make([]symbol.Source, len(sites)), map[string]*module{}
	for i, site := range sites {
		m, known := modules[site.Path]
		if !known {
			m = read(site.Path)
			modules[site.Path] = m
		}
		if address, ok := m.address(site.Offset); ok {
			sources[i].Function = m.function(address)
			sources[i].File, sources[i].Line = m.line(address)
		}
	}
	return sources
}

// DWARF returns the debug information of a site's file, or nil, and the site's address in that.
func DWARF(site symbol.Site) (*dwarf.Data, uint64) {
	m := read(site.Path)
	address, _ := m.address(site.Offset)
	return m.dwarf, address
}

// A module is as much of a program or library as could be read.
type module struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	dwarf    *dwarf.Data
}

func read(path string) *module {
	m := new(module)
	f, err := elf.Open(path)
	if err != nil {
		return m
	}
	defer f.Close()
	for _, segment := range f.Progs {
		m.segments = append(m.segments, segment.ProgHeader)
	}
	m.symbols, _ = f.DynamicSymbols()
	m.addDebugInformation(f)
	if separate, err := elf.Open(separateFile(f)); err == nil {
		defer separate.Close()
		m.addDebugInformation(separate)
	}
	return m
}

func (m *module) addDebugInformation(f *elf.File) {
	symbols, _ := f.Symbols()
	m.symbols = append(m.symbols, symbols...)
	if m.dwarf == nil {
		m.dwarf, _ = f.DWARF()
	}
}

// separateFile returns where distributions install the debug information that they strip from f.
func separateFile(f *elf.File) string {
	const noteHeader = 16
	if section := f.Section(".note.gnu.build-id"); section != nil {
		if note, _ := section.Data(); len(note) > noteHeader+1 {
			return fmt.Sprintf("/usr/lib/debug/.build-id/%x/%x.debug", note[noteHeader:][:1], note[noteHeader+1:])
		}
	}
	return ""
}

func (m *module) address(offset uint64) (address uint64, ok bool) {
	for _, s := range m.segments {
		if s.Type == elf.PT_LOAD && offset-s.Off < s.Filesz {
			return offset - s.Off + s.Vaddr, true
		}
	}
	return 0, false
}

func (m *module) function(address uint64) string {
	for _, s := range m.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size {
			return demangle.Filter(s.Name, demangle.NoParams, demangle.NoClones)
		}
	}
	return ""
}

// line scans the unit's whole table: dwarf.LineReader.SeekPC expects its sequences in order of
// address, which they are not once a compiler has moved main or cold code to a section of its own.
func (m *module) line(address uint64) (file string, line int) {
	if m.dwarf == nil {
		return "", 0
	}
	unit, err := m.dwarf.Reader().SeekPC(address)
	if err != nil {
		return "", 0
	}
	table, _ := m.dwarf.LineReader(unit)
	previous, next := dwarf.LineEntry{EndSequence: true}, dwarf.LineEntry{}
	for ; table != nil && table.Next(&next) == nil; previous = next {
		if !previous.EndSequence && previous.File != nil && previous.Address <= address && address < next.Address {
			return previous.File.Name, previous.Line
		}
	}
	return "", 0
}
