package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

func (c *commandLine) input(operands []string) (err error) {
	c.plan.Readers, c.plan.AllRead = nil, operands[0] == "all"
	if operands[0] == "all" || operands[0] == "none" {
		return nil
	}
	c.plan.Readers, err = readRanks(operands[0])
	if err != nil {
		return errors.New("neither ranks, such as 0 or 1,4-7, nor all or none")
	}
	return nil
}

func readFileName(text string) (string, error) {
	if text == "" {
		return "", errors.New("the name is empty")
	}
	return text, nil
}

// outputFolder writes the tree that Open MPI 4 does. A qualifier may follow the name.
func (c *commandLine) outputFolder(operands []string) error {
	name, qualifiers, _ := strings.Cut(operands[0], ":")
	world := "/%G"
	if strings.Contains(strings.ToLower(qualifiers), "nojobid") {
		world = ""
	}
	return c.writeFiles(name, world+"/rank.%R/stdout", world+"/rank.%R/stderr", qualifiers)
}

func (c *commandLine) writeFiles(name, stdout, stderr, qualifiers string) error {
	name, err := readFileName(strings.ReplaceAll(name, "%", "%%"))
	output := &c.plan.Output
	output.Stdout, output.Stderr, output.Copied = name+stdout, name+stderr, true
	for word := range strings.FieldsFuncSeq(qualifiers, func(r rune) bool { return r == ':' || r == ',' }) {
		word, wordErr := choose("qualifier", word, "nocopy", "copy", "nojobid", "raw")
		output.Copied = output.Copied && word != "nocopy"
		err = errors.Join(err, wordErr)
	}
	return err
}

// output reads Open MPI 5's list, such as "tag,dir=logs:nocopy".
func (c *commandLine) output(operands []string) error {
	output := &c.plan.Output
	for entry := range strings.SplitSeq(operands[0], ",") {
		word, value, _ := strings.Cut(entry, "=")
		word, _, _ = strings.Cut(word, ":")
		word, err := choose("kind of output", word,
			"tag", "tag-detailed", "tag-fullname", "rank", "timestamp", "merge-stderr-to-stdout", "directory", "filename", "raw", "nocopy", "xml")
		switch word {
		case "tag", "tag-fullname", "rank":
			output.Tagged = true
		case "tag-detailed":
			output.Tagged, output.Prefix = true, "[%h] "
		case "timestamp":
			output.Timed = true
		case "merge-stderr-to-stdout":
			output.Merged = true
		case "directory":
			err = c.outputFolder([]string{value})
		case "filename":
			name, qualifiers, _ := strings.Cut(value, ":")
			err = c.writeFiles(name, ".%G.%R.out", ".%G.%R.err", qualifiers)
		case "nocopy":
			output.Copied = false
		case "xml":
			err = refusal(useTags)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func reportPid(where string) error {
	text := fmt.Sprintln(os.Getpid())
	switch where {
	case "":
	case "-":
		os.Stdout.WriteString(text)
	case "+":
		os.Stderr.WriteString(text)
	default:
		return os.WriteFile(where, []byte(text), 0o666)
	}
	return nil
}
