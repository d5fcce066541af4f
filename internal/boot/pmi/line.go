// Package pmi is the wire format of PMI 1.1, which ranks and launchers speak:
// one line of key=value pairs a request, and one a reply.
package pmi

import (
	"fmt"
	"strconv"
	"strings"
)

// The protocol's limits, in bytes.
const (
	MaxKey   = 64
	MaxValue = 1024
	MaxLine  = 4096
)

// A Line is a parsed request or reply.
type Line map[string]string

// Parse splits a line into its pairs. A word without "=" continues the value before it.
func Parse(text string) Line {
	line, last := Line{}, ""
	for word := range strings.FieldsSeq(text) {
		if key, value, ok := strings.Cut(word, "="); ok {
			line[key], last = value, key
		} else if last != "" {
			line[last] += " " + word
		}
	}
	return line
}

// Int returns a value as a number, or fallback if it is none.
func (l Line) Int(key string, fallback int) int {
	if n, err := strconv.Atoi(l[key]); err == nil {
		return n
	}
	return fallback
}

// What mpigo's library and its mpiexec agree on, beyond the protocol.
const (
	OwnJobPrefix       = "mpigo-"             // starts the name of each job of mpiexec
	CoresVariable      = "MPIEXEC_HOST_CORES" // how many of the host's ranks can run at once
	AdoptionOption     = "--adopt-parent"     // has mpiexec serve the singleton that started it,
	AdoptionDescriptor = 3                    // over this socket
)

// Escape writes any bytes as one word, with %XX for those that the protocol would misread.
func Escape(text string) string {
	var word []byte
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || b == '%' || b == '=' || b == '\\' {
			word = fmt.Appendf(word, "%%%02X", b)
		} else {
			word = append(word, b)
		}
	}
	return string(word)
}

// Unescape turns each %XX back into its byte, and leaves any other % as it is.
func Unescape(word string) string {
	var text []byte
	for i := 0; i < len(word); i++ {
		b := word[i]
		if b == '%' && i+2 < len(word) {
			if n, err := strconv.ParseUint(word[i+1:i+3], 16, 8); err == nil {
				b, i = byte(n), i+2
			}
		}
		text = append(text, b)
	}
	return string(text)
}

// DepartureNotice is the one line that mpigo's launcher sends unasked: some rank has exited with 0 and without
// finalising. Only a rank that has put ReportsWaits in a request gets it.
const DepartureNotice, ReportsWaits = "cmd=departure", "reports_waits"

// DeathNotice starts the answer to await_deaths, which comes whenever there is a death that the rank has not heard of.
// A list follows, such as "9f3a:2,9f3a:3": the number of each one's job, and its rank there.
const DeathNotice = "cmd=deaths of="
