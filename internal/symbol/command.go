package symbol

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// patience bounds the delay of a report on a job that is ending.
const patience = 5 * time.Second

// Run returns the output of the mpigo command, which is installed in ../bin as seen from the file that holds this code.
func Run(args ...string) []byte {
	own := ReadMap(Self).Site(uint64(reflect.ValueOf(ParseSite).Pointer()))
	limit, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(limit, filepath.Join(own.Path, "../../bin/mpigo"), args...)
	cmd.Env = []string{}
	output, _ := cmd.Output() // a program that reaps all its children makes this an error
	return output
}

// Resolve is the Resolver that runs "mpigo symbolize". Where that fails, the sources are empty.
func Resolve(sites []Site) []Source {
	sources := make([]Source, len(sites))
	if len(sites) == 0 {
		return sources
	}
	args := []string{"symbolize"}
	for _, site := range sites {
		args = append(args, site.String())
	}
	if lines := strings.Split(string(Run(args...)), "\n"); len(lines) == len(sites)+1 {
		for i := range sources {
			fields := append(strings.Split(lines[i], "\t"), "", "")
			line, _ := strconv.Atoi(fields[2])
			sources[i] = Source{fields[0], fields[1], line}
		}
	}
	return sources
}

// Print writes sources as Resolve expects them: function, file and line, with tabs between.
func Print(w io.Writer, sources []Source) {
	for _, s := range sources {
		fmt.Fprintf(w, "%s\t%s\t%d\n", Printable(s.Function), Printable(s.File), s.Line)
	}
}

// Printable replaces the characters of a program's text that would steer a terminal or break a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return '?'
		}
		return r
	}, text)
}
