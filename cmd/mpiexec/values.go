package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"mpigo/runtime/launch"
	"mpigo/runtime/launch/place"
	"mpigo/runtime/tool"
)

func verbatim(text string) (string, error) { return text, nil }

func upTo(most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("not a whole number from 1 to %d", most)
		}
		return n, nil
	}
}

func readDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text + "s")
	if _, notNumber := strconv.ParseFloat(text, 64); notNumber != nil {
		d, err = time.ParseDuration(text)
	}
	if err != nil || d < 0 {
		return 0, errors.New("not a time, such as 90 (seconds) or 10m")
	}
	return d, nil
}

func (c *commandLine) hostTimeout(operands []string) (err error) {
	c.plan.HostTimeout, err = readDuration(operands[0])
	if err == nil && (c.plan.HostTimeout < time.Second || c.plan.HostTimeout > 24*time.Hour) {
		return errors.New("not from a second to a day")
	}
	return err
}

func readInputRank(text string) (int, error) {
	if text == "none" {
		return -1, nil
	}
	if rank, err := strconv.Atoi(text); err == nil && rank >= 0 {
		return rank, nil
	}
	return 0, errors.New("neither a rank nor \"none\"")
}

func readBinding(text string) (string, error) {
	_, err := place.ParseBinding(text)
	return strings.ToLower(text), err
}

func readCommand(text string) ([]string, error) {
	if file, err := os.Stat(text); err == nil && !file.IsDir() {
		return []string{text}, nil
	}
	if words := strings.Fields(text); len(words) > 0 {
		return words, nil
	}
	return nil, errors.New("the command is empty")
}

func readLauncher(text string) (launch.Launcher, error) {
	kinds := []string{"ssh", "slurm", "pbs", "lsf", "sge", "fork"}
	if i := slices.Index(kinds, text); i >= 0 {
		return []launch.Launcher{launch.SSH, launch.SlurmOnly, launch.PBS, launch.LSF, launch.SGE, launch.Fork}[i], nil
	}
	return "", noSuch("launcher", text, kinds)
}

func noSuch(noun, word string, choices []string) error {
	return fmt.Errorf("no such %s%s; choose from %s", noun, tool.Suggest(word, choices), strings.Join(choices, ", "))
}

func readHostFile(name string) ([]place.Host, error) {
	data, err := readSmallFile(name)
	if err != nil {
		return nil, err
	}
	return place.ParseHostFile(data)
}

func readSmallFile(name string) ([]byte, error) {
	const largest = 16 << 20
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largest+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if len(data) > largest {
		return nil, errors.New("the file is larger than 16 MiB")
	}
	return data, nil
}

// addVariable takes NAME and VALUE, or NAME=VALUE.
func addVariable(variables *[]string, operands []string) error {
	variable := strings.Join(operands, "=")
	if strings.HasPrefix(variable, "=") {
		return errors.New("the variable has no name")
	}
	*variables = append(*variables, variable)
	return nil
}

func (c *commandLine) export(operands []string) error {
	if !strings.Contains(operands[0], "=") {
		c.variables = append(c.variables, c.named(operands)...)
		return nil
	}
	return addVariable(&c.variables, operands)
}

func (c *commandLine) inheritOnly(operands []string) error {
	c.inherited = nil
	c.variables = append(c.named(strings.Split(operands[0], ",")), c.variables...)
	return nil
}

func (c *commandLine) named(names []string) []string {
	return slices.DeleteFunc(slices.Clone(c.environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(names, name)
	})
}

func (c *commandLine) setWidth(text string) error {
	n, err := upTo(1024)(text)
	c.width = strconv.Itoa(n)
	return err
}

// mapBy reads a rule such as "node", "socket:PE=4" or "ppr:2:node".
func (c *commandLine) mapBy(operands []string) (err error) {
	rules := []string{"slot", "core", "hwthread", "node", "socket", "package", "numa", "ppr"}
	words := strings.Split(strings.ToLower(strings.ReplaceAll(operands[0], ",", ":")), ":")
	switch words[0] {
	case "", "slot", "core", "hwthread":
	case "node":
		c.plan.Cyclic = true
	case "socket", "package", "numa":
		c.spread = true
	case "ppr":
		if len(words) < 3 || words[2] != "node" {
			return errors.New("ranks are counted by host only: write ppr:N:node, which spreads them over its sockets")
		}
		c.plan.PerHost, err = upTo(place.MaxHostRanks)(words[1])
		words = words[2:]
	default:
		return noSuch("rule", words[0], rules)
	}
	for _, word := range words[1:] {
		if width, ok := strings.CutPrefix(word, "pe="); ok {
			err = errors.Join(err, c.setWidth(width))
		} else if word != "oversubscribe" && word != "span" {
			return noSuch("modifier", word, []string{"PE=N", "OVERSUBSCRIBE", "SPAN"})
		}
	}
	return err
}
