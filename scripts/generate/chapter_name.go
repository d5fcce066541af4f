package main

import (
	"fmt"
	"go/build"
	"io"
	"strings"
)

// checkChapterName refuses a name whose generated files Go would leave out, without a word, on
// some or all systems. No real system is asked about, so any suffix that names one fails.
func checkChapterName(name string) error {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package bind")), nil
	}}
	if built, _ := nowhere.MatchFile("", name+".gen.go"); !built || strings.HasSuffix(name, "_test") {
		return fmt.Errorf("%s.api: Go skips files that begin with _ or . or end in _test or the name of a system or a processor; rename it", name)
	}
	return nil
}
