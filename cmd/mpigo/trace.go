package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mpigo/pmpi/report"
	"mpigo/pmpi/trace"
)

var _ = register(command{"trace", "FILE.json [PAGE.html]", "Prints the profile of a trace that mpiexec --trace or MPIGO_TRACE recorded.",
	func(options *flag.FlagSet) action {
		call := options.String("call", "", "draw the steps of a collective, such as MPI_Reduce: the first call of this `PROCEDURE`")
		nth := options.Int("nth", 1, "with --call, draw its `N`th call instead")
		html := options.Bool("html", false, "write a page with a timeline and a traffic matrix, to PAGE.html or else FILE.html")
		return func(out io.Writer, files []string) error {
			if *html && len(files) == 2 && filepath.Ext(files[0]) == ".html" {
				files[0], files[1] = files[1], files[0]
			}
			switch {
			case len(files) != 1 && !(*html && len(files) == 2):
				return misuse("name one trace, as in mpigo trace FILE.json; mpiexec --trace FILE.json records one")
			case *html && *call != "":
				return misuse("choose one of --call and --html")
			case *nth != 1 && *call == "":
				return misuse("--nth needs --call")
			}
			t, err := readTrace(files[0])
			switch {
			case err != nil:
				return err
			case *html:
				return writePage(out, t, files)
			case *call != "":
				return drawCall(out, t, *call, *nth)
			}
			t.Profile(out)
			return nil
		}
	}})

// readTrace first takes in the parts of a job that was killed, or that still runs.
func readTrace(path string) (*report.Trace, error) {
	if err := trace.Assemble(path); err != nil {
		fmt.Fprintf(os.Stderr, "mpigo: cannot take in the records in %s: %v\n", trace.Folder(path), err)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if stat, err := f.Stat(); err == nil && stat.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name the trace's file", path)
	}
	t, err := report.Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func drawCall(out io.Writer, t *report.Trace, procedure string, nth int) error {
	found, err := t.Find(procedure)
	if err != nil {
		return err
	}
	if nth < 1 || nth > len(found) {
		return fmt.Errorf("--nth %d: the calls of %s are numbered 1 to %d", nth, procedure, len(found))
	}
	t.Draw(out, found[nth-1])
	if len(found) > 1 {
		fmt.Fprintf(out, "\nThis is number %d of %d; --nth shows another.\n", nth, len(found))
	}
	return nil
}

func writePage(out io.Writer, t *report.Trace, files []string) error {
	path := strings.TrimSuffix(files[0], ".json") + ".html"
	if len(files) == 2 {
		path = files[1]
		if filepath.Ext(path) != ".html" || path == files[0] {
			return misuse("%s: the page needs a name of its own that ends in .html", path)
		}
	}
	var page bytes.Buffer
	if err := t.Page(&page, filepath.Base(files[0])); err != nil {
		return err
	}
	if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintln(out, "wrote", path)
	return nil
}
