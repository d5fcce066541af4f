package job

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	ranksLine = regexp.MustCompile(`\A/\* ranks: ([\d ]+) \*/`)
	alsoLine  = regexp.MustCompile(`(?m)^/\* also with: (.+) \*/$`)
)

// A Program is a C program that checks itself, and prints "ok".
type Program struct {
	Name     string     // such as "p2p/modes"
	Ranks    []int      // from its first line, "/* ranks: 1 2 5 */"
	AlsoWith [][]string // an environment for each line "/* also with: NAME=value ... */"
}

// Source returns the program's file, from the project's root.
func (p Program) Source() string { return "tests/c/" + p.Name + ".c" }

// Programs returns those under tests/c that have such a first line. The others are run by tests of their own.
func Programs(t testing.TB) (programs []Program) {
	sources, _ := filepath.Glob(Path("tests/c/*/*.c"))
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		ranks := ranksLine.FindSubmatch(text)
		if ranks == nil {
			continue
		}
		name, _ := filepath.Rel(Path("tests/c"), source)
		p := Program{Name: strings.TrimSuffix(name, ".c")}
		for word := range strings.FieldsSeq(string(ranks[1])) {
			n, _ := strconv.Atoi(word)
			p.Ranks = append(p.Ranks, n)
		}
		for _, also := range alsoLine.FindAllSubmatch(text, -1) {
			p.AlsoWith = append(p.AlsoWith, strings.Fields(string(also[1])))
		}
		programs = append(programs, p)
	}
	return programs
}
