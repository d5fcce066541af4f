package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/launch"
	"mpigo/internal/launch/place"
)

const maxWidth = 1024

var levels = map[string]place.Level{
	"hwthread": place.HWThread, "core": place.Core, "l1cache": place.L1Cache, "l2cache": place.L2Cache, "l3cache": place.L3Cache,
	"numa": place.NUMA, "socket": place.Socket, "package": place.Socket, "node": place.Node, "board": place.Node, "machine": place.Node,
}

const (
	kindOfCache = `^(l[123])[diu]cache$`
	// rareLevel matches what other launchers can map and bind by, and mpigo cannot.
	rareLevel = `^(l[45]\w*|pci|dist|distance|die|(gpu|ib|en|eth|hfi|hsn)\d*)$`
)

// chooseLevel is choose among the levels and some more words.
func chooseLevel(noun, word string, more ...string) (string, error) {
	word = regexp.MustCompile(kindOfCache).ReplaceAllString(strings.ToLower(word), "${1}cache")
	if regexp.MustCompile(rareLevel).MatchString(word) {
		return "", refusal(useLevels)
	}
	return choose(noun, word, append(more, slices.Sorted(maps.Keys(levels))...)...)
}

// splitRule divides at colons, and at commas that start another word, as in "socket:PE=2,SPAN" but not "pe-list=0,2".
func splitRule(text string) []string {
	return strings.Split(regexp.MustCompile(`,([A-Za-z])`).ReplaceAllString(text, ":$1"), ":")
}

// mapBy reads a rule such as "node", "socket:PE=4" or "ppr:2:numa".
func (c *commandLine) mapBy(operands []string) error {
	policy, words := &c.plan.Policy, splitRule(operands[0])
	rule, list, _ := strings.Cut(words[0], "=")
	if rule != "" { // modifiers alone keep the rule
		var err error
		rule, err = chooseLevel("rule", rule, "slot", "ppr", "seq", "sequential", "rankfile", "pe-list")
		if err != nil {
			return err
		}
		policy.Mapping, c.sequential = place.Mapping{Width: policy.Mapping.Width}, false
	}
	modifiers, err := words[1:], error(nil)
	switch rule {
	case "", "slot", "rankfile", "board", "machine":
	case "seq", "sequential":
		c.sequential = true
	case "pe-list":
		policy.CPUSet, err = readNumbers(list)
	case "ppr":
		modifiers, err = c.perResource(modifiers)
	default:
		// Only Open MPI 5 has this word, and it ranks so.
		policy.Mapping.Level, policy.Mapping.Fill = levels[rule], rule == "package"
	}
	for _, modifier := range modifiers {
		if err == nil {
			err = c.modifyMapping(rule, modifier)
		}
	}
	if err == nil && rule == "rankfile" && c.rankFile == nil {
		return errors.New("name the file, as in rankfile:FILE=ranks")
	}
	return err
}

// perResource reads what follows "ppr", and returns the modifiers.
func (c *commandLine) perResource(words []string) (modifiers []string, err error) {
	if len(words) < 2 {
		return nil, errors.New("a number and a level must follow, as in ppr:2:socket")
	}
	count, countErr := upTo(place.MaxHostRanks)(words[0])
	level, levelErr := chooseLevel("level", words[1])
	policy := &c.plan.Policy
	if levels[level] == place.Node {
		policy.PerHost = count
	} else {
		policy.Mapping.Level, policy.Mapping.PerUnit = levels[level], count
	}
	return words[2:], errors.Join(countErr, levelErr)
}

func (c *commandLine) modifyMapping(rule, modifier string) (err error) {
	policy := &c.plan.Policy
	if _, notNumber := strconv.Atoi(modifier); notNumber == nil { // Hydra's core:2
		policy.Mapping.Stride, err = upTo(maxWidth)(modifier)
		return err
	}
	word, value, _ := strings.Cut(modifier, "=")
	word, err = choose("modifier", word,
		"pe", "span", "oversubscribe", "nooversubscribe", "nolocal", "hwtcpus", "corecpus", "ordered", "file", "pe-list", "inherit", "noinherit")
	switch word {
	case "pe":
		policy.Mapping.Width, err = upTo(maxWidth)(value)
	case "span":
		policy.Mapping.Span = true
	case "oversubscribe", "nooversubscribe":
		policy.NoOversubscribe = word == "nooversubscribe"
	case "nolocal":
		c.plan.NoLocal = true
	case "hwtcpus", "corecpus":
		policy.HWThreads = word == "hwtcpus"
	case "ordered":
		policy.Binding = place.Binding{Listed: true}
	case "pe-list":
		policy.CPUSet, err = readNumbers(value)
	case "file":
		if rule == "rankfile" {
			return c.readRankFile([]string{value})
		}
		c.plan.Hosts, err = readHostFile(value)
	case "inherit":
		return refusal("spawned ranks are not bound; give them hosts with the info key host")
	}
	return err
}

func (c *commandLine) perHost(operands []string) (err error) {
	if level, ok := map[string]string{"allcores": "core", "all": "hwthread"}[operands[0]]; ok {
		return c.mapBy([]string{"ppr:1:" + level})
	}
	c.plan.Policy.PerHost, err = upTo(place.MaxHostRanks)(operands[0])
	return err
}

func (c *commandLine) perSocket(operands []string) error {
	if c.plan.Policy.Binding.Level == "" {
		c.plan.Policy.Binding.Level = place.Socket
	}
	return c.mapBy([]string{"ppr:" + operands[0] + ":socket"})
}

// rankBy reads a rule such as "fill" or "socket:span".
func (c *commandLine) rankBy(operands []string) error {
	var ranking place.Ranking
	for _, word := range splitRule(operands[0]) {
		word, err := chooseLevel("rule", word, "slot", "fill", "span")
		switch {
		case err != nil:
			return err
		case word == "slot", word == "board", word == "machine":
			ranking.ByHost = true
		case word == "fill":
			ranking.Fill = true
		case word == "span":
			ranking.Span = true
		default:
			ranking.Level = levels[word]
		}
	}
	c.plan.Policy.Ranking = ranking
	return nil
}

func (c *commandLine) display(operands []string) error {
	for _, word := range splitRule(operands[0]) {
		word, _, _ = strings.Cut(word, "=")
		word, err := choose("display", word, "allocation", "bindings", "map", "map-devel", "topo", "cpus")
		switch word {
		case "allocation":
			c.plan.Show |= launch.ShowHosts
		case "bindings":
			c.plan.ShowBinding = true
		case "map", "map-devel":
			c.plan.Show |= launch.ShowMap
		case "topo", "cpus":
			c.plan.Show |= launch.ShowLayouts
		default:
			return err
		}
	}
	return nil
}

// bindTo reads a rule such as "core", "core:2" or "user:0+2,4-7".
func (c *commandLine) bindTo(operands []string) error {
	if first, _, _ := strings.Cut(operands[0], ":"); strings.Contains(first, "=") {
		return c.intelBinding(operands[0])
	}
	rule, rest, _ := strings.Cut(strings.ToLower(operands[0]), ":")
	if rule == "" {
		rule = "auto"
	}
	rule, err := chooseLevel("unit", rule, "auto", "none", "slot", "rr", "user", "cpu-list", "cpulist")
	if err != nil {
		return err
	}
	b := place.Binding{Level: levels[rule], Exclude: c.plan.Policy.Binding.Exclude}
	switch rule {
	case "none", "cpu-list", "cpulist":
		b.Level = place.Node
	case "slot":
		b.Level = place.Core
	case "rr":
		b.Level, b.Order = place.HWThread, place.Numbered
	case "user":
		var list string
		list, rest, _ = strings.Cut(rest, ":")
		b.Sets = readSets(list)
		if b.Sets == nil {
			return errors.New("no list of CPUs, such as user:0,2,4-7 or user:0+1,2+3")
		}
	}
	for modifier := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == ':' || r == ',' }) {
		if err := c.modifyBinding(&b, modifier); err != nil {
			return err
		}
	}
	c.plan.Policy.Binding = b
	return nil
}

func (c *commandLine) modifyBinding(b *place.Binding, modifier string) (err error) {
	if _, notNumber := strconv.Atoi(modifier); notNumber == nil {
		b.Width, err = upTo(maxWidth)(modifier)
		return err
	}
	modifier, err = choose("modifier", modifier, "spread", "ordered", "report", "overload-allowed", "no-overload", "if-supported")
	switch modifier {
	case "spread":
		b.Order = place.Spread
	case "ordered":
		b.Listed = true
	case "report":
		c.plan.ShowBinding = true
	}
	return err
}

// readSets reads a CPU for each rank, or several joined by "+". It returns nil for anything else.
func readSets(list string) (sets [][]int) {
	for entry := range strings.SplitSeq(list, ",") {
		cpus := place.ParseCPUs(strings.ReplaceAll(entry, "+", ","))
		switch {
		case cpus == nil:
			return nil
		case strings.Contains(entry, "+"):
			sets = append(sets, cpus)
		default:
			sets = slices.AppendSeq(sets, slices.Chunk(cpus, 1))
		}
	}
	return sets
}

func memoryBinding(_ *commandLine, operands []string) error {
	if !slices.Contains([]string{"none", "firsttouch"}, operands[0]) {
		return refusal(useNumactl)
	}
	return nil
}

func readNumbers(text string) ([]int, error) {
	if numbers := place.ParseCPUs(text); numbers != nil {
		return numbers, nil
	}
	return nil, fmt.Errorf("not a list of numbers below %d, such as 0,2,4-7", maxWidth)
}
