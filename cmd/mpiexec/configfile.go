package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mpigo/runtime/launch/place"
)

// readConfigFile reads the standard's file of programs: each line is what stands between two colons
// of a command line.
func (c *commandLine) readConfigFile(operands []string) error {
	if c.configLine > 0 {
		return errors.New("one such file cannot name another")
	}
	data, err := readSmallFile(operands[0])
	if err != nil {
		return err
	}
	defer func() { c.configLine = 0 }()
	begun := ""
	for i, line := range append(place.Lines(data), "") {
		if start, continued := strings.CutSuffix(strings.TrimRightFunc(line, unicode.IsSpace), `\`); continued && !isComment(line) {
			begun += start + " "
			continue
		}
		c.configLine = i + 1
		words, err := splitWords(begun + line)
		if begun = ""; err == nil && len(words) > 0 {
			if words, err = c.readOptions(words); len(words) > 0 {
				c.addProgram(words)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

// readTuneFiles reads Open MPI's files of parameters. Intel MPI's option of that name takes a binary file, which tunes only its library.
func (c *commandLine) readTuneFiles(operands []string) error {
	for name := range strings.FieldsFuncSeq(operands[0], func(r rune) bool { return r == ',' || r == ':' }) {
		if c.tuneFiles++; c.tuneFiles > 100 {
			return errors.New("the files name each other")
		}
		data, err := readSmallFile(name)
		if err != nil {
			return err
		}
		lines := place.Lines(data)
		if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "\x00") }) {
			continue
		}
		for i, line := range lines {
			if err := c.readTuneLine(strings.TrimSpace(line)); err != nil {
				return fmt.Errorf("line %d: %w", i+1, err)
			}
		}
	}
	return nil
}

func (c *commandLine) readTuneLine(line string) error {
	if line == "" || isComment(line) {
		return nil
	}
	if key, value, ok := strings.Cut(line, "="); ok && line[0] != '-' {
		return c.parameter([]string{strings.TrimSpace(key), strings.Trim(strings.TrimSpace(value), `"`)})
	}
	words, err := splitWords(line)
	if err == nil {
		words, err = c.readOptions(words)
	}
	if err == nil && len(words) > 0 {
		err = fmt.Errorf("%.40q is not understood; write KEY = VALUE, --mca KEY VALUE or -x NAME", words[0])
	}
	return err
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// splitWords knows quotes and comments, and expands nothing.
func splitWords(line string) (words []string, err error) {
	var quote rune
	inWord := false
	for _, r := range line {
		switch {
		case quote == 0 && unicode.IsSpace(r):
			inWord = false
			continue
		case !inWord && r == '#':
			return words, nil
		case !inWord:
			words, inWord = append(words, ""), true
		}
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		default:
			words[len(words)-1] += string(r)
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	return words, nil
}
