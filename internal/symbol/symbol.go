// Package symbol turns addresses of code into places in the source.
//
// Reading DWARF takes packages that would slow every rank's start, so only the mpigo command links
// them, through package debuginfo. The library and mpiexec run that command.
package symbol

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/procfs"
)

// A Site is an instruction, named so that it means the same in every process.
type Site struct {
	Path   string // of the program or library; "" if the site is unknown
	Offset uint64 // in that file
}

// String returns the form that ParseSite reads.
func (s Site) String() string { return fmt.Sprintf("%s+%#x", s.Path, s.Offset) }

// ParseSite reads PATH+OFFSET.
func ParseSite(text string) (Site, error) {
	plus := strings.LastIndexByte(text, '+')
	offset, err := strconv.ParseUint(text[plus+1:], 0, 64)
	if plus < 0 || err != nil {
		return Site{}, fmt.Errorf("%q is not a file and an offset, such as a.out+0x1a2b", text)
	}
	return Site{text[:plus], offset}, nil
}

// A Source is what is known of a site. Without debug information it has no file and line.
type Source struct {
	Function string
	File     string
	Line     int
}

// Where says briefly where a site is, as in "at solver.c:88" or "in solve (a.out+0x1a2b)".
func (s Source) Where(site Site) string {
	short := Site{filepath.Base(site.Path), site.Offset}
	switch {
	case s.Line > 0:
		return fmt.Sprintf("at %s:%d", filepath.Base(s.File), s.Line)
	case s.Function != "":
		return fmt.Sprintf("in %s (%v)", s.Function, short)
	case site.Path != "":
		return fmt.Sprintf("at %v", short)
	}
	return ""
}

// A Resolver returns the source of each site.
type Resolver func([]Site) []Source

// A Map says which file is where in a process.
type Map []procfs.Mapping

// Self stands for this process in ReadMap.
const Self = procfs.Self

// ReadMap returns the map of a process's code, which is empty if it may not be read.
func ReadMap(pid int) Map {
	return slices.DeleteFunc(procfs.Mappings(pid), func(m procfs.Mapping) bool { return m.Path == "" || !m.Executable })
}

// Site returns the site of an address. A file that has been replaced since it was loaded has
// " (deleted)" after its path, so the lines of a newer build are never shown.
func (m Map) Site(address uint64) Site {
	for _, r := range m {
		if r.Start <= address && address < r.End {
			return Site{r.Path, address - r.Start + r.Offset}
		}
	}
	return Site{}
}

// OwnSite returns the site of an address in this process. It reads the map when it is first needed, and again for an address that it lacks.
func (m *Map) OwnSite(address uint64) Site {
	if address != 0 && m.Site(address).Path == "" {
		*m = ReadMap(Self)
	}
	return m.Site(address)
}
