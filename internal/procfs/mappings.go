package procfs

import (
	"os"
	"strconv"
	"strings"
)

// Self stands for this process in Mappings.
const Self = 0

// A Mapping is a range of addresses that the kernel treats as one.
type Mapping struct {
	Start, End, Offset uint64
	Executable, Shared bool
	Path               string // of the file, with " (deleted)" after it if so; or ""
}

// Mappings returns a process's, by address.
func Mappings(pid int) (mappings []Mapping) {
	name := "self"
	if pid != Self {
		name = strconv.Itoa(pid)
	}
	text, _ := os.ReadFile("/proc/" + name + "/maps")
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(line, " ", 4)
		if len(fields) < 4 {
			continue
		}
		start, end, _ := strings.Cut(fields[0], "-")
		m := Mapping{Start: hex(start), End: hex(end), Offset: hex(fields[2]),
			Executable: strings.Contains(fields[1], "x"), Shared: strings.Contains(fields[1], "s")}
		if before := strings.Index(line, " /"); before >= 0 {
			m.Path = strings.TrimSuffix(line[before+1:], "\n")
		}
		mappings = append(mappings, m)
	}
	return mappings
}

func hex(text string) uint64 {
	n, _ := strconv.ParseUint(text, 16, 64)
	return n
}
