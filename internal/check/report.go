package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/check/finding"
	"mpigo/internal/check/wire"
	"mpigo/internal/symbol"
	"mpigo/internal/tool"
)

// A rank sends the first occurrence of each finding to the collector at once, and the number of later ones at the end.
// The collector prints an error as soon as it has it, since the program may be about to crash, and all else at the end.
// What cannot reach it is printed where it was found.

// A reporter has a lock of its own, since any thread may abort.
type reporter struct {
	rules finding.Rules
	sarif string // the file that the collector writes, or ""

	mu          sync.Mutex
	own         map[findingKey]*record
	order       []*record
	unconfirmed []*record      // the errors that the collector has yet to say that it has shown
	ledger      finding.Ledger // of the whole job in the collector, and elsewhere of what had to be printed here
}

type findingKey struct {
	kind    *finding.Kind
	callers [2]*Caller
}

// A record is a finding of this rank's. Its Count is of the occurrences that are in no ledger yet.
type record struct {
	finding.Finding
	published             int // occurrences
	silenced, printedHere bool
}

func (r *reporter) open(settings *tool.Settings, place boot.Place) (err error) {
	r.own, r.ledger.Resolve = map[findingKey]*record{}, symbol.Resolve
	if r.rules, err = finding.ParseRules(settings.Text(finding.IgnoreSetting)); err != nil {
		return fmt.Errorf("%s: %w", finding.IgnoreSetting.Variable(), err)
	}
	name := strings.TrimSpace(settings.Text(finding.SARIFSetting))
	if name == "" {
		return nil
	}
	if place.Spawned {
		name = strings.TrimSuffix(name, ".sarif") + "." + strings.ReplaceAll(place.Job, "/", "_") + ".sarif"
	}
	if r.sarif, err = filepath.Abs(name); err != nil || place.Rank != 0 {
		return err
	}
	return r.writeSARIF()
}

func (r *reporter) writeSARIF() error {
	if r.sarif == "" {
		return nil
	}
	root, _ := os.Getwd()
	if err := os.WriteFile(r.sarif, r.ledger.SARIF(root), 0o666); err != nil {
		return fmt.Errorf("cannot write the findings: %w", err)
	}
	return nil
}

// A phrase is formatted only for the first occurrence of its finding.
type phrase struct {
	format string
	args   []any
}

func say(format string, args ...any) phrase { return phrase{format, args} }

func (p phrase) String() string { return fmt.Sprintf(p.format, p.args...) }

// A part is one call's share in a finding.
type part struct {
	caller *Caller
	rank   int
	does   phrase
	aside  bool
}

func by(rank int, caller *Caller, format string, args ...any) part {
	return part{caller: caller, rank: rank, does: phrase{format, args}}
}

// own is by for a call of this rank's.
func (c *Checker) own(caller *Caller, format string, args ...any) part {
	return by(c.rank, caller, format, args...)
}

// report records one occurrence of a mistake. It does not wait.
func (c *Checker) report(kind *finding.Kind, text phrase, parts ...part) {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	key := findingKey{kind: kind}
	for i, p := range parts[:min(len(parts), kind.Places())] {
		key.callers[i] = p.caller
	}
	f, known := r.own[key]
	if !known {
		f = &record{Finding: finding.Finding{Kind: kind, Text: text.String()}}
		for _, p := range parts {
			f.Calls = append(f.Calls, finding.Call{Place: p.caller.Place, Rank: p.rank, Does: p.does.String(), Aside: p.aside})
		}
		f.silenced = r.rules.Silences(&f.Finding)
		r.own[key] = f
		r.order = append(r.order, f)
	}
	f.Count++
	f.AddRank(parts[0].rank)
	if !known && !f.silenced {
		c.publish(f, kind.Level == finding.Error && !c.ending.gathering)
	}
}

// publish passes on a record's Count. An urgent one is shown as soon as it can be.
func (c *Checker) publish(f *record, urgent bool) {
	r := &c.reporter
	if c.collects() || !c.mayReachAll() {
		f.printedHere = true
		c.leaveToSuccessor(f)
		c.enter(&f.Finding, urgent || c.ending.over)
	} else {
		n := c.note(c.succession.collector, findingTopic)
		n.Bool(urgent)
		f.Write(&n.Writer)
		n.send()
		if urgent {
			r.unconfirmed = append(r.unconfirmed, f)
		}
	}
	f.published += f.Count
	f.Count = 0
}

// mayReachAll is false while some rank may not have begun, or may have exited where a network would take that for a loss.
func (c *Checker) mayReachAll() bool {
	return !c.ending.over && c.network.TryMeetAll() && (c.process.Initialized() || !c.network.Networked())
}

// enter adds a finding to this rank's ledger.
func (c *Checker) enter(f *finding.Finding, show bool) {
	if isNew := c.reporter.ledger.Add(f); isNew && show {
		c.show(f.Kind.Level)
	}
}

func (c *Checker) show(upTo finding.Level) {
	if c.program != nil {
		c.program.FlushOutput()
	}
	for _, text := range c.reporter.ledger.Unshown(upTo) {
		tool.Complain("%s", text)
	}
	if !c.collects() {
		return
	}
	if err := c.reporter.writeSARIF(); err != nil {
		tool.Complain("%v", err)
	}
}

func (c *Checker) onFinding(from int, r *wire.Reader) {
	c.reporter.mu.Lock()
	defer c.reporter.mu.Unlock()
	urgent := r.Bool()
	c.enter(finding.Read(r), urgent)
	if urgent {
		c.note(from, shownTopic).send()
	}
}

func (r *reporter) confirm() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unconfirmed) > 0 {
		r.unconfirmed = r.unconfirmed[1:]
	}
}

// answerPatience is for a rank that may be stopped, gone, or busy outside MPI.
const answerPatience = 2 * time.Second

// awaitBriefly makes progress until something is reached, or answerPatience has passed.
func (c *Checker) awaitBriefly(reached func() bool) {
	deadline := time.Now().Add(answerPatience)
	for !reached() && time.Now().Before(deadline) {
		if !c.engine.Progress() {
			c.engine.Gate.Outside(func() { time.Sleep(200 * time.Microsecond) })
		}
	}
}

// Settle returns when the errors found so far have been shown, so that a crash of the program cannot hide them.
func (c *Checker) Settle() {
	r := &c.reporter
	if len(r.unconfirmed) == 0 {
		return
	}
	c.awaitBriefly(func() bool { return len(r.unconfirmed) == 0 })
	r.mu.Lock()
	defer r.mu.Unlock()
	c.showUnconfirmed()
}

func (c *Checker) showUnconfirmed() {
	for _, f := range c.reporter.unconfirmed {
		f.printedHere = true
		c.enter(&f.Finding, true)
	}
	c.reporter.unconfirmed = nil
}

// Aborting prints what this rank knows and nobody has shown. Any thread may call it.
func (c *Checker) Aborting() {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	c.showUnconfirmed()
	for _, f := range r.order {
		if !f.silenced && !f.printedHere && f.Kind.Level != finding.Error {
			r.ledger.Add(&f.Finding)
		}
	}
	c.show(finding.Note)
}
