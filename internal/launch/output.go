package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mpigo/internal/launch/console"
)

// Output says where the ranks' output goes. In a pattern, %r is the rank, %g the number of its world from 0, %h its
// host, %p that host's number and %t the time in seconds, as in Hydra. %R is the rank with leading zeros and %G counts from 1.
type Output struct {
	Tagged, Timed  bool   // start each line with the rank, and with the time
	Prefix         string // and then with this pattern
	Merged         bool   // standard error goes where standard output goes
	Stdout, Stderr string // patterns of files that take the console's place
	Copied         bool   // the console gets what those files get, too
	From           []int  // the only ranks whose output the console gets; nil means all
}

// An outlet is where one stream of a rank goes.
type outlet []*console.Writer

func (o outlet) Write(data []byte) {
	for _, w := range o {
		w.Write(data)
	}
}

func (o outlet) End() {
	for _, w := range o {
		w.End()
	}
}

// openConsoles keeps lines whole across both streams when they go to one place.
func (j *job) openConsoles() {
	j.stdout, j.stderr = console.New(os.Stdout), console.New(os.Stderr)
	out, outErr := os.Stdout.Stat()
	errs, errsErr := os.Stderr.Stat()
	if outErr == nil && errsErr == nil && os.SameFile(out, errs) {
		j.stderr = j.stdout
	}
}

// openOutlets takes a rank of a world of this size.
func (j *job) openOutlets(r *rank, size int) error {
	o := &j.plan.Output
	errorConsole, errorFile := j.stderr, o.Stderr
	if o.Merged {
		errorConsole, errorFile = j.stdout, o.Stdout
	}
	var outErr, errsErr error
	r.stdout, outErr = j.openOutlet(r, size, j.stdout, o.Stdout)
	r.stderr, errsErr = j.openOutlet(r, size, errorConsole, errorFile)
	return cmp.Or(outErr, errsErr)
}

func (j *job) openOutlet(r *rank, size int, shared *console.Console, pattern string) (o outlet, err error) {
	options, tag := &j.plan.Output, j.tagOf(r, size)
	if (pattern == "" || options.Copied) && (options.From == nil || slices.Contains(options.From, r.rank)) {
		o = append(o, shared.Writer(tag))
	}
	if pattern == "" {
		return o, nil
	}
	path := expand(pattern, r, size)
	if j.files[path] == nil {
		os.MkdirAll(filepath.Dir(path), 0o777)
		file, err := os.Create(path)
		if err != nil {
			return nil, fmt.Errorf("cannot write the output of rank %d: %w", r.rank, err)
		}
		file.Close()
		j.files[path] = console.New(&lateFile{path: path})
	}
	return append(o, j.files[path].Writer(tag)), nil
}

// tagOf returns what starts each line of a rank, or nil for nothing.
func (j *job) tagOf(r *rank, size int) func() string {
	o := &j.plan.Output
	pattern := o.Prefix
	if o.Tagged && r.world.number > 0 {
		pattern = "[%g:%r] " + pattern
	} else if o.Tagged {
		pattern = "[%r] " + pattern
	}
	tag := expand(pattern, r, size)
	switch {
	case o.Timed:
		return func() string { return time.Now().Format("[2006-01-02 15:04:05.000] ") + expand(pattern, r, size) }
	case strings.Contains(pattern, "%t"):
		return func() string { return expand(pattern, r, size) }
	case tag != "":
		return func() string { return tag }
	}
	return nil
}

func expand(pattern string, r *rank, size int) string {
	if !strings.Contains(pattern, "%") {
		return pattern
	}
	return strings.NewReplacer(
		"%%", "%", "%r", strconv.Itoa(r.rank), "%R", fmt.Sprintf("%0*d", len(strconv.Itoa(size)), r.rank),
		"%g", strconv.Itoa(r.world.number), "%G", strconv.Itoa(r.world.number+1),
		"%h", r.host.name, "%p", strconv.Itoa(r.hostNumber), "%t", strconv.FormatInt(time.Now().Unix(), 10),
	).Replace(pattern)
}

// A lateFile takes a descriptor only once there is something to write: most ranks of a large job stay silent.
type lateFile struct {
	path string
	file *os.File
}

func (f *lateFile) Write(data []byte) (n int, err error) {
	if f.file == nil {
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err != nil {
			return 0, err
		}
	}
	return f.file.Write(data)
}

// flushOutput returns the first error of any place that results go to.
func (j *job) flushOutput() error {
	err := j.stdout.Flush()
	for _, file := range j.files {
		err = cmp.Or(err, file.Flush())
	}
	return err
}

// exitCodes returns a line with each rank's status, as a shell would give it.
func (j *job) exitCodes() string {
	var codes []string
	for _, r := range j.ranks {
		code := "none"
		if r.end != nil {
			code = strconv.Itoa(shellStatus(*r.end))
		}
		codes = append(codes, code)
	}
	return "mpiexec: exit codes: " + strings.Join(codes, " ") + "\n"
}
