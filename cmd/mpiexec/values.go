package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mpigo/internal/launch/place"
	"mpigo/internal/tool"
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

// readDuration reads "90" for seconds, "10m", or "1:30:00" with days, hours and minutes before the seconds.
func readDuration(text string) (d time.Duration, err error) {
	parts := strings.Split(text, ":")
	units := []string{"s", "m", "h", "h"}
	for i := range min(len(parts), len(units)) {
		part := parts[len(parts)-1-i]
		if _, notNumber := strconv.ParseFloat(part, 64); notNumber == nil || len(parts) > 1 {
			part += units[i]
		}
		length, partErr := time.ParseDuration(part)
		if i == 3 {
			length *= 24
		}
		d, err = d+length, errors.Join(err, partErr)
	}
	if err != nil || d < 0 || len(parts) > len(units) {
		return 0, errors.New("not a time, such as 90 (seconds), 10m or 1:30:00")
	}
	return d, nil
}

// readRanks reads a list such as "0,4-7".
func readRanks(text string) (ranks []int, err error) {
	for span := range strings.SplitSeq(text, ",") {
		first, last, ok := place.ParseSpan(span)
		if !ok || last >= place.MaxRanks || len(ranks)+last-first >= place.MaxRanks {
			return nil, errors.New("not a list of numbers, such as 0,4-7")
		}
		for rank := first; rank <= last; rank++ {
			ranks = append(ranks, rank)
		}
	}
	return ranks, nil
}

// readOutputPath returns an absolute path, since ranks may start in other folders. It takes no option for a name.
func readOutputPath(text, example string) (string, error) {
	if text == "" || text[0] == '-' {
		return "", errors.New("the name of a file must follow, such as " + example)
	}
	return filepath.Abs(text)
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

// choose returns the choice that a word is, or is the start of alone, in any case. Open MPI takes its words so.
func choose(noun, word string, choices ...string) (string, error) {
	word = strings.ToLower(word)
	if slices.Contains(choices, word) {
		return word, nil
	}
	started := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, word) })
	if len(started) != 1 {
		return "", noSuch(noun, word, choices)
	}
	return started[0], nil
}

func noSuch(noun, word string, choices []string) error {
	return fmt.Errorf("no such %s%s; choose from %s", noun, tool.Suggest(word, choices), strings.Join(choices, ", "))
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
