package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch"
	"mpigo/internal/launch/agent"
	"mpigo/internal/launch/place"
)

// Intel MPI's ways to ask for a binding.

const pinningVariables = "I_MPI_PIN I_MPI_PIN_DOMAIN I_MPI_PIN_ORDER I_MPI_PIN_CELL I_MPI_PIN_PROCESSOR_LIST I_MPI_PIN_PROCS " +
	"I_MPI_PIN_PROCESSOR_EXCLUDE_LIST"

// readPinning gives the job, and each program that has such variables of its own, their binding.
func (c *commandLine) readPinning(environ []string) error {
	isPinning := func(variable string) bool { return isNamed(variable, strings.Fields(pinningVariables)) }
	c.pin(&c.plan.Policy.Binding, environ)
	if len(c.plan.Programs) == 1 {
		return nil
	}
	for i, program := range c.plan.Programs {
		for _, entry := range program.Env {
			if name, _, _ := strings.Cut(entry, "="); isForLauncher(name) {
				return fmt.Errorf("-env %s: this is for the whole job; use -genv", name)
			}
		}
		own := agent.Override(environ, program.Env)
		threadsDiffer := strings.HasPrefix(boot.Getenv(own, "I_MPI_PIN_DOMAIN"), "omp") && launch.Threads(own) != launch.Threads(environ)
		if slices.ContainsFunc(program.Env, isPinning) || threadsDiffer {
			c.plan.Programs[i].Binding = new(place.Binding)
			c.pin(c.plan.Programs[i].Binding, own)
		}
	}
	return nil
}

// pin changes a binding as the variables say. A domain wins over a list of processors.
// A value that it cannot read gets a warning: a job of any other MPI would not have minded it.
func (c *commandLine) pin(b *place.Binding, environ []string) {
	p := pinning{Binding: b, threads: launch.Threads(environ), cell: place.HWThread}
	for _, step := range []struct {
		name string
		read func(string) error
	}{
		{"I_MPI_PIN_CELL", p.readCell},
		{"I_MPI_PIN_PROCS", p.readList},
		{"I_MPI_PIN_PROCESSOR_LIST", p.readList},
		{"I_MPI_PIN_DOMAIN", p.readDomain},
		{"I_MPI_PIN_ORDER", p.readOrder},
		{"I_MPI_PIN_PROCESSOR_EXCLUDE_LIST", p.readExcluded},
		{"I_MPI_PIN", p.readSwitch},
	} {
		if value := boot.Getenv(environ, step.name); value != "" {
			if err := step.read(strings.ToLower(strings.TrimSpace(value))); err != nil {
				c.warnings = append(c.warnings, fmt.Sprintf("%s=%s is ignored: %v", step.name, value, err))
			}
		}
	}
}

// intelBinding reads the same as an option, such as "pin=1;domain=omp;order=scatter".
func (c *commandLine) intelBinding(text string) error {
	p := pinning{Binding: new(place.Binding), threads: launch.Threads(agent.Override(c.environ, c.variables)), cell: place.HWThread}
	keys := []string{"cell", "map", "domain", "order", "pin"}
	values := map[string]string{}
	for setting := range strings.SplitSeq(strings.ToLower(text), ";") {
		key, value, _ := strings.Cut(strings.TrimSpace(setting), "=")
		values[key] = value
		if key != "" && !slices.Contains(keys, key) {
			return noSuch("key", key, keys)
		}
	}
	if slices.Contains([]string{"spread", "scatter", "bunch"}, values["map"]) {
		values["map"] = ":map=" + values["map"]
	}
	for i, read := range []func(string) error{p.readCell, p.readList, p.readDomain, p.readOrder, p.readSwitch} {
		if value := values[keys[i]]; value != "" {
			if err := read(value); err != nil {
				return err
			}
		}
	}
	c.plan.Policy.Binding = *p.Binding
	return nil
}

// cpuBind reads a rule of --bind-to, a number of CPUs for each rank, or "list:" and the CPUs of one rank after another, between colons.
func (c *commandLine) cpuBind(operands []string) (err error) {
	lists, isList := strings.CutPrefix(operands[0], "list:")
	if _, notNumber := strconv.Atoi(lists); !isList && notNumber != nil {
		return c.bindTo(operands)
	}
	if !isList {
		width, err := upTo(maxWidth)(operands[0])
		c.plan.Policy.Binding = place.Binding{Level: place.HWThread, Width: width}
		return err
	}
	c.plan.Policy.Binding = place.Binding{}
	for list := range strings.SplitSeq(lists, ":") {
		cpus, err := readNumbers(list)
		if err != nil {
			return err
		}
		c.plan.Policy.Binding.Sets = append(c.plan.Policy.Binding.Sets, cpus)
	}
	return nil
}

type pinning struct {
	*place.Binding
	threads int
	cell    place.Level // what the size of a domain counts
}

func (p *pinning) readSwitch(value string) error {
	on, err := readTruth(value)
	if err == nil && !on {
		*p.Binding = place.Binding{Level: place.Node}
	}
	return err
}

func (p *pinning) readCell(value string) error {
	value, err := choose("cell", value, "unit", "core")
	if value == "core" {
		p.cell = place.Core
	}
	return err
}

func (p *pinning) readExcluded(value string) (err error) {
	p.Exclude, err = readNumbers(value)
	return err
}

var orders = map[string]place.Order{
	"compact": place.Compact, "spread": place.Spread, "bunch": place.Bunch, "scatter": place.Scatter, "range": place.Numbered,
}

// readOrder without a domain asks for the next socket, or else for what the default binding does.
func (p *pinning) readOrder(value string) error {
	value, err := choose("order", value, slices.Sorted(maps.Keys(orders))...)
	if err == nil && (p.Level != "" || value == "scatter") {
		p.Order = orders[value]
	}
	return err
}

// readList reads "0,2,4-7", or such as "allcores:map=scatter".
func (p *pinning) readList(value string) error {
	if sets := readSets(value); sets != nil {
		*p.Binding = place.Binding{Sets: sets}
		return nil
	}
	set, rule, _ := strings.Cut(value, ":")
	if strings.Contains(set, "=") {
		set, rule = "", value
	}
	level, ok := map[string]place.Level{"": place.Core, "allcores": place.Core, "all": place.HWThread, "allsocks": place.Socket, "allsockets": place.Socket}[set]
	if !ok {
		return errors.New("neither a list of CPUs, such as 0,2,4-7, nor all, allcores or allsocks")
	}
	order, isMap := strings.CutPrefix(rule, "map=")
	if rule != "" && !isMap {
		return refusal("list the CPUs, or use map=bunch, map=scatter or map=spread")
	}
	order, err := choose("order", cmp.Or(order, "compact"), slices.Sorted(maps.Keys(orders))...)
	if err == nil {
		*p.Binding = place.Binding{Level: level, Order: orders[order]}
	}
	return err
}

var domains = map[string]place.Level{
	"core": place.Core, "cell": place.Core, "cache1": place.L1Cache, "cache2": place.L2Cache, "cache3": place.L3Cache, "cache": place.L3Cache,
	"numa": place.NUMA, "socket": place.Socket, "sock": place.Socket, "node": place.Node,
}

// readDomain reads a level, a size with a layout such as "omp:compact", or masks such as "[0f,f0]".
func (p *pinning) readDomain(value string) (err error) {
	if masks, ok := strings.CutPrefix(value, "["); ok {
		sets, err := readMasks(strings.TrimSuffix(masks, "]"))
		if err == nil {
			*p.Binding = place.Binding{Sets: sets}
		}
		return err
	}
	size, layout, _ := strings.Cut(value, ":")
	if layout == "scatter" {
		return refusal("give each rank's CPUs as masks, such as [55,aa], or use the layout compact")
	}
	layout, err = choose("layout", cmp.Or(layout, "compact"), "compact", "platform")
	if err != nil {
		return err
	}
	b := place.Binding{Level: p.cell, Order: place.Bunch}
	switch {
	case domains[size] != "":
		b.Level = domains[size]
	case size == "auto":
		b = place.Binding{}
	case size == "omp" && p.threads == 0:
		b.Level = place.Node
	case size == "omp":
		b.Width = p.threads
	default:
		b.Width, err = upTo(maxWidth)(size)
		if err != nil {
			return errors.New("not core, cache1 to cache3, numa, socket, node, omp, auto, a number of CPUs or masks such as [0f,f0]")
		}
	}
	if layout == "platform" && b.Level != "" {
		b.Order = place.Numbered
	}
	*p.Binding = b
	return nil
}

func readMasks(list string) (sets [][]int, err error) {
	for text := range strings.SplitSeq(list, ",") {
		mask, ok := new(big.Int).SetString(strings.TrimPrefix(strings.TrimSpace(text), "0x"), 16)
		if !ok || mask.Sign() <= 0 || mask.BitLen() > maxWidth {
			return nil, fmt.Errorf("%.40q is not a hexadecimal mask of CPUs", text)
		}
		var cpus []int
		for cpu := range mask.BitLen() {
			if mask.Bit(cpu) == 1 {
				cpus = append(cpus, cpu)
			}
		}
		sets = append(sets, cpus)
	}
	return sets, nil
}
