package trace

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"mpigo/internal/tool"
)

// Setting names the trace. The launcher reads it too, to finish what a job has left.
var Setting = tool.Declare(tool.Setting{
	Name: "TRACE", Kind: tool.Text, Verbosity: tool.UserBasic,
	Help: "Record every call and message, and write them to this file in the trace-event format. It must be set in all ranks or in none.",
})

// Begin replaces an earlier trace with one that has no events, and says so.
func Begin(path string, ranks int) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	os.Remove(claimPath(path))
	return write(path, ranks, Pending, func(func(*Part) bool) {})
}

// checkReplaceable keeps a slip, such as a forgotten file name, from destroying a program or its input.
func checkReplaceable(path string) error {
	stat, err := os.Stat(path)
	if err != nil {
		return nil // writing will say what is wrong
	}
	if !stat.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if filepath.Ext(path) == ".json" || stat.Size() == 0 || startsWith(path, opening) {
		return nil
	}
	return errors.New("the file exists, is not a trace and does not end in .json; name another")
}

const opening = `{"otherData":{"format":"` + Format + `","state":`

// The states of a trace.
const (
	Pending  = "pending" // the job has begun, and its records are in the parts
	Partial  = "partial" // it has what could be found of a job that did not finish
	Complete = "complete"
)

func startsWith(path, text string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(text))
	f.Read(start)
	return string(start) == text
}

// Write replaces the trace with the events of the parts, taking one part at a time.
func Write(path string, ranks int, parts iter.Seq[*Part]) error {
	return write(path, ranks, Complete, parts)
}

func write(path string, ranks int, state string, parts iter.Seq[*Part]) error {
	if err := os.Mkdir(Folder(path), 0o777); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	draft := filepath.Join(Folder(path), fmt.Sprint(os.Getpid(), "-", Now(), ".draft"))
	f, err := os.Create(draft)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	out := bufio.NewWriterSize(f, 64<<10)
	fmt.Fprintf(out, opening+`%q,"version":%d,"mpigo":%q,"ranks":%d},`+"\n"+`"displayTimeUnit":"ns","traceEvents":[`+"\n"+
		`{"name":"process_name","ph":"M","pid":0,"tid":0,"args":{"name":"rank 0"}}`, state, Version, tool.Version, ranks)
	for p := range parts {
		convert(line{out: out, text: make([]byte, 0, 512)}, p)
	}
	out.WriteString("\n]}\n")
	if err := errors.Join(out.Flush(), f.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// leftovers returns the names of the parts of the latest run, by rank.
func leftovers(path string) (names []string, ranks int) {
	entries, _ := os.ReadDir(Folder(path))
	var headers [][]uint64
	var latest uint64
	for _, entry := range entries {
		if h := readHeader(filepath.Join(Folder(path), entry.Name())); h != nil {
			headers = append(headers, slices.Clone(h[:atRecorded]))
			latest = max(latest, h[atRun])
		}
	}
	slices.SortFunc(headers, func(a, b []uint64) int { return int(a[atRank]) - int(b[atRank]) })
	for _, h := range headers {
		if h[atRun] == latest {
			names, ranks = append(names, partPath(path, int(h[atRank]))), int(h[atRanks])
		}
	}
	return names, ranks
}

// Assemble writes the trace from the parts that this host can see, whose ranks may still be running.
// If there are none, or the trace is complete, it leaves it as it is.
func Assemble(path string) error { return assemble(path, Partial) }

func assemble(path, state string) error {
	names, ranks := leftovers(path)
	if names == nil || startsWith(path, opening+strconv.Quote(Complete)) {
		return nil
	}
	var unread error
	err := write(path, ranks, state, func(yield func(*Part) bool) {
		for _, name := range names {
			contents, err := os.ReadFile(name)
			var p *Part
			if err == nil {
				p, err = ParsePart(contents)
			}
			if err != nil {
				unread = fmt.Errorf("%s: %w", name, err)
			} else if !yield(p) {
				return
			}
		}
	})
	return errors.Join(err, unread)
}

// Conclude writes the trace of a job that has ended from the parts that this host can see, and deletes them.
func Conclude(path string) error { return conclude(path, Partial) }

func conclude(path, state string) error {
	if err := assemble(path, state); err != nil {
		return err
	}
	entries, _ := os.ReadDir(Folder(path))
	for _, entry := range entries {
		if slices.Contains([]string{".part", ".draft", ".claim"}, filepath.Ext(entry.Name())) {
			os.Remove(filepath.Join(Folder(path), entry.Name()))
		}
	}
	os.Remove(Folder(path))
	return nil
}

func claimPath(path string) string { return filepath.Join(Folder(path), "last.claim") }

// LeftBy returns the records of a rank of this run that has died, or nil if this host cannot read them.
func (r *Recorder) LeftBy(rank int) *Part {
	name := partPath(r.options.Path, rank)
	if h := readHeader(name); h == nil || h[atRun] != r.options.Run {
		return nil
	}
	contents, _ := os.ReadFile(name)
	part, err := ParsePart(contents)
	if err != nil {
		return nil
	}
	return part
}

// ConcludeIfLast is for ranks that end one by one. It does nothing unless all have finished.
func (r *Recorder) ConcludeIfLast() error {
	o := r.options
	for rank := range o.Ranks {
		if h := readHeader(partPath(o.Path, rank)); h == nil || h[atRun] != o.Run || h[atFinished] == 0 {
			return nil
		}
	}
	claim, err := os.OpenFile(claimPath(o.Path), os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil // another rank is at it
	}
	claim.Close()
	return conclude(o.Path, Complete)
}
