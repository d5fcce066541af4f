package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mpigo/internal/launch/place"
)

// readConfigFile reads the standard's file of programs: the end of a line is as good as a colon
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
		if err := c.readConfigLine(begun + line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		begun = ""
	}
	return nil
}

// readConfigLine takes a colon between programs, as Hydra does. One in quotes is an argument.
func (c *commandLine) readConfigLine(line string) error {
	words, colons, err := scanWords(line)
	if err != nil {
		return err
	}
	start := 0
	for _, end := range append(colons, len(words)) {
		program, err := c.readOptions(words[start:end])
		if err != nil {
			return err
		}
		if len(program) > 0 {
			c.addProgram(program)
		}
		start = end + 1
	}
	return nil
}

// readTuneFiles reads Open MPI's files of parameters. Intel MPI's option of that name takes a binary file, which tunes only its library.
func (c *commandLine) readTuneFiles(operands []string) error {
	for name := range strings.FieldsFuncSeq(operands[0], func(r rune) bool { return r == ',' || r == ':' }) {
		c.tuneFiles++
		if c.tuneFiles > 100 {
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
func splitWords(line string) ([]string, error) {
	words, _, err := scanWords(line)
	return words, err
}

// scanWords also returns the indexes of the words that are a colon without quotes.
func scanWords(line string) (words []string, colons []int, err error) {
	var quote rune
	inWord := false
	for at, r := range line {
		switch {
		case quote == 0 && unicode.IsSpace(r):
			inWord = false
			continue
		case !inWord && r == '#':
			return words, colons, nil
		case !inWord:
			if r == ':' && strings.TrimSpace(line[at+1:min(at+2, len(line))]) == "" {
				colons = append(colons, len(words))
			}
			words = append(words, "")
			inWord = true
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
		return nil, nil, fmt.Errorf("a %c is not closed", quote)
	}
	return words, colons, nil
}
