package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"mpigo/runtime/launch/place"
)

// readConfigFile reads the standard's file of programs: each line is what stands between two colons
// of a command line.
func (c *commandLine) readConfigFile(operands []string) error {
	if c.inConfigFile {
		return errors.New("one such file cannot name another")
	}
	data, err := readSmallFile(operands[0])
	if err != nil {
		return err
	}
	c.inConfigFile = true
	defer func() { c.inConfigFile = false }()
	begun := ""
	for i, line := range append(place.Lines(data), "") {
		if start, continued := strings.CutSuffix(strings.TrimRightFunc(line, unicode.IsSpace), `\`); continued && !isComment(line) {
			begun += start + " "
			continue
		}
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
