package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// plain keeps a text from the file from acting on the terminal.
func plain(text string) string {
	if strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return strconv.Quote(text)
	}
	return text
}

func duration(microseconds float64) string {
	switch {
	case microseconds >= 1e6:
		return fmt.Sprintf("%.2f s", microseconds/1e6)
	case microseconds >= 1e3:
		return fmt.Sprintf("%.1f ms", microseconds/1e3)
	}
	return fmt.Sprintf("%.1f µs", microseconds)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
