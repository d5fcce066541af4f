package place

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Slot is the cores that a rank file gives a rank.
type Slot struct {
	Physical bool // the numbers are the kernel's, of CPUs, and stand for their cores
	pieces   []piece
}

// A piece is some cores, counted within each of some sockets or else within the host. nil means all.
type piece struct {
	sockets, cores []int
	bySocket       bool
}

// A RankLine is one line of a rank file.
type RankLine struct {
	Host string // a name, or "+n2" for the third of the job's hosts
	Slot Slot
}

// A pattern is compiled at its first use. Every rank has this package, and so neither runs nor links the compiler.
type pattern struct {
	text     string
	once     sync.Once
	compiled *regexp.Regexp
}

func (p *pattern) get() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.text) })
	return p.compiled
}

var (
	rankLine      = pattern{text: `(?i)^rank ?(\d+) ?= ?(\S+?)(?: slots? ?= ?(.+))?$`}
	blanksAtSigns = pattern{text: ` ?([,:;-]) ?`}
	nextSocket    = pattern{text: `(:[^:;]*),([^,:;]*:)`}
)

// ParseRankFile reads lines such as "rank 0=ant slot=1:0-2", and returns them by rank.
func ParseRankFile(data []byte) ([]RankLine, error) {
	byRank := map[int]RankLine{}
	for i, text := range Lines(data) {
		text, _, _ = strings.Cut(text, "#")
		text = strings.Join(strings.Fields(text), " ")
		if text == "" {
			continue
		}
		rank, line, err := parseRankLine(text)
		if _, again := byRank[rank]; again && err == nil {
			err = fmt.Errorf("rank %d has a line already", rank)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		byRank[rank] = line
	}
	if len(byRank) == 0 {
		return nil, errors.New("it names no rank")
	}
	lines := make([]RankLine, len(byRank))
	for rank := range lines {
		var ok bool
		lines[rank], ok = byRank[rank]
		if !ok {
			return nil, fmt.Errorf("it has no line for rank %d", rank)
		}
	}
	return lines, nil
}

func parseRankLine(text string) (rank int, line RankLine, err error) {
	match := rankLine.get().FindStringSubmatch(text)
	if match != nil {
		rank, err = strconv.Atoi(match[1])
	}
	if match == nil || err != nil {
		return 0, line, fmt.Errorf("%.60q is not understood; write such as: rank 0=HOST slot=0-3", text)
	}
	line.Host = match[2]
	if !strings.HasPrefix(line.Host, "+") {
		host, err := parseHost(line.Host)
		if err != nil {
			return 0, line, err
		}
		line.Host = host.Name
	}
	var ok bool
	line.Slot, ok = parseSlot(match[3])
	if !ok {
		err = fmt.Errorf("%.40q is not a list of cores, such as 0-3, or of a socket's cores, such as 1:0,2 or 1:*", match[3])
	}
	return rank, line, err
}

// parseSlot reads "0-3", "1:0,2" and "*", or several of them between semicolons, or as in "0:1,1:0".
func parseSlot(text string) (slot Slot, ok bool) {
	if text == "" {
		text = "*"
	}
	text = blanksAtSigns.get().ReplaceAllString(text, "$1")
	for nextSocket.get().MatchString(text) {
		text = nextSocket.get().ReplaceAllString(text, "$1;$2")
	}
	for part := range strings.SplitSeq(text, ";") {
		sockets, cores, bySocket := strings.Cut(part, ":")
		if !bySocket {
			sockets, cores = "*", part
		}
		p := piece{ParseCPUs(sockets), ParseCPUs(cores), bySocket}
		if p.sockets == nil && sockets != "*" || p.cores == nil && cores != "*" {
			return slot, false
		}
		slot.pieces = append(slot.pieces, p)
	}
	return slot, true
}

func (s Slot) cpus(l Layout, element Level) ([]int, error) {
	var chosen [][]int
	for _, p := range s.pieces {
		scopes, err := l[Node], error(nil)
		if p.bySocket {
			scopes, err = pickOrAll(l[Socket], Socket, p.sockets)
		}
		if err != nil {
			return nil, err
		}
		for _, scope := range scopes {
			units, err := pickOrAll(l.within(scope, element), element, p.cores)
			if s.Physical && p.cores != nil {
				units, err = unitsOfCPUs(l, element, p.cores)
			}
			if err != nil {
				return nil, err
			}
			chosen = append(chosen, units...)
		}
	}
	return union(chosen), nil
}

func pickOrAll(units [][]int, level Level, indexes []int) ([][]int, error) {
	if indexes == nil {
		return units, nil
	}
	return pick(units, level, indexes)
}

func unitsOfCPUs(l Layout, level Level, cpus []int) ([][]int, error) {
	for _, cpu := range cpus {
		if !slices.Contains(l.cpus(), cpu) {
			return nil, fmt.Errorf("CPU %d is not among those that the job may use (%s)", cpu, FormatCPUs(l.cpus()))
		}
	}
	return l.within(cpus, level), nil
}
