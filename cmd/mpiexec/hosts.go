package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"mpigo/internal/launch"
	"mpigo/internal/launch/place"
)

func readHostFile(name string) ([]place.Host, error) {
	data, err := readSmallFile(name)
	if err != nil {
		return nil, err
	}
	return place.ParseHostFile(data)
}

// addHosts reads the lists as one, so that a name in two of them has two slots.
func (c *commandLine) addHosts(operands []string) (err error) {
	c.hostList += "," + operands[0]
	c.program.Hosts, err = place.ParseHosts(c.hostList)
	return err
}

// hostFile gives the job its hosts, or else a later program its own.
func (c *commandLine) hostFile(operands []string) error {
	hosts, err := readHostFile(operands[0])
	if c.plan.Hosts != nil && len(c.plan.Programs) > 0 {
		c.program.Hosts = hosts
	} else {
		c.plan.Hosts = hosts
	}
	return err
}

// defaultHostFile takes one that has only comments, as Open MPI installs it.
func (c *commandLine) defaultHostFile(operands []string) (err error) {
	if operands[0] == "none" {
		return nil
	}
	c.defaultHosts, err = readHostFile(operands[0])
	if errors.Is(err, place.ErrNoHost) {
		return nil
	}
	return err
}

func (c *commandLine) defaultHostList(operands []string) (err error) {
	c.defaultHosts, err = readHostRanges(operands[0])
	return err
}

func readHostRanges(text string) ([]place.Host, error) { return place.SlurmHosts(text, "") }

var launchers = map[string]launch.Launcher{
	"ssh": launch.SSH, "rsh": launch.SSH, "fork": launch.Fork, "slurm": launch.SlurmOnly, "srun": launch.SlurmOnly,
	"pbs": launch.PBS, "pbsdsh": launch.PBS, "tm": launch.PBS, "lsf": launch.LSF, "blaunch": launch.LSF, "sge": launch.SGE, "qrsh": launch.SGE,
}

func (c *commandLine) launcher(operands []string) error {
	kind := operands[0]
	c.plan.Launcher = launchers[kind]
	switch {
	case kind == "rsh":
		c.plan.SSH = []string{kind}
	case slices.Contains([]string{"ll", "jmi", "pdsh", "manual", "persist", "alps", "pals", "cobalt"}, kind):
		return refusal("use -launcher ssh, or name a command that takes a host and a line for its shell with -launcher-exec")
	case c.plan.Launcher == "":
		return noSuch("launcher", kind, slices.Sorted(maps.Keys(launchers)))
	}
	return nil
}

// shellArguments takes more arguments for the command of a name, or for any.
func shellArguments(command string) action {
	return func(c *commandLine, operands []string) error {
		words, err := splitWords(operands[0])
		if c.plan.ShellArgs == nil {
			c.plan.ShellArgs = map[string][]string{}
		}
		// Slurm sets this for every launcher. Ours shares the allocation by --overlap, and ssh would not understand it.
		c.plan.ShellArgs[command] = slices.DeleteFunc(words, func(word string) bool { return word == "--external-launcher" })
		return err
	}
}

func (c *commandLine) resourceManager(operands []string) error {
	switch operands[0] {
	case "slurm", "pbs", "lsf", "sge":
	case "user":
		c.ownHosts = true
	default:
		return refusal("name the hosts with -hostfile")
	}
	return nil
}

func (c *commandLine) hostTimeout(operands []string) (err error) {
	c.plan.HostTimeout, err = readDuration(operands[0])
	if err == nil && (c.plan.HostTimeout < time.Second || c.plan.HostTimeout > 24*time.Hour) {
		return errors.New("not from a second to a day")
	}
	return err
}

func readUniverseSize(text string) (int, error) {
	switch strings.ToUpper(text) {
	case "SYSTEM":
		return 0, nil
	case "INFINITE":
		return place.MaxRanks, nil
	}
	return upTo(place.MaxRanks)(text)
}

func (c *commandLine) readRankFile(operands []string) error {
	data, err := readSmallFile(operands[0])
	if err == nil {
		c.rankFile, err = place.ParseRankFile(data)
	}
	return err
}

func (c *commandLine) readRankMap(operands []string) (err error) {
	c.rankMap, err = readRanks(operands[0])
	return err
}

// completeHosts settles the job's hosts. Where each rank has its own, they become a list with one slot in each entry.
func (c *commandLine) completeHosts() error {
	plan := &c.plan
	named := plan.Hosts
	if err := plan.UseAllocation(c.environ); err != nil && !c.ownHosts {
		return err
	}
	if c.ownHosts {
		plan.Hosts = named
	}
	if plan.Hosts == nil {
		plan.Hosts = c.defaultHosts
	}
	var names, distinct []string
	seen := map[string]bool{}
	for _, host := range plan.Hosts {
		names = append(names, host.Name)
		if !seen[host.Name] {
			distinct = append(distinct, host.Name)
			seen[host.Name] = true
		}
	}
	if distinct == nil {
		distinct = []string{"localhost"}
	}
	var err error
	switch {
	case c.rankFile != nil:
		names, err = c.useRankFile(distinct)
	case c.rankMap != nil:
		names, err = hostsAt(distinct, c.rankMap)
	case !c.sequential || names == nil:
		return nil
	}
	plan.Hosts, plan.Policy.PerHost = nil, 0
	for _, name := range names {
		plan.Hosts = append(plan.Hosts, place.Host{Name: name, Slots: 1})
	}
	return err
}

func hostsAt(hosts []string, indexes []int) (names []string, err error) {
	for _, i := range indexes {
		if i >= len(hosts) {
			return nil, fmt.Errorf("there is no host %d: they count from 0, and the job has %d", i, len(hosts))
		}
		names = append(names, hosts[i])
	}
	return names, nil
}

// useRankFile returns each rank's host. The file takes the place of every other rule.
func (c *commandLine) useRankFile(hosts []string) (names []string, err error) {
	c.plan.Policy, c.plan.NoLocal = place.Policy{HWThreads: c.plan.Policy.HWThreads}, false
	for i := range c.plan.Programs {
		c.plan.Programs[i].Hosts = nil
	}
	for rank, line := range c.rankFile {
		name := []string{line.Host}
		if strings.HasPrefix(line.Host, "+") {
			i, notNumber := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(line.Host), "+n"), 10, 20)
			name, err = hostsAt(hosts, []int{int(i)})
			if notNumber != nil {
				err = fmt.Errorf("%.40q is not a host's place, such as +n0", line.Host)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the rank file, for rank %d: %w", rank, err)
		}
		line.Slot.Physical = c.physical
		names = append(names, name...)
		c.plan.Policy.RankSlots = append(c.plan.Policy.RankSlots, line.Slot)
	}
	return names, nil
}
