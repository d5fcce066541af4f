package tool

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// Stdout and Stderr write with raw system calls: through os.Stderr, a closed pipe would
// kill the C program that the library lives in.
const (
	Stdout Stream = 1
	Stderr Stream = 2
)

// A Stream is a file descriptor that the library prints to.
type Stream int

func (s Stream) Write(p []byte) (int, error) {
	for written := 0; written < len(p); {
		n, err := syscall.Write(int(s), p[written:])
		if err == syscall.EINTR {
			continue
		}
		if err != nil {
			return written, err
		}
		written += n
	}
	return len(p), nil
}

// Complain prints one line to standard error, under the project's name.
func Complain(format string, args ...any) {
	text := "mpigo: " + fmt.Sprintf(format, args...) + "\n"
	Stderr.Write([]byte(text))
	Echo(text, os.Getenv(AgentVariable), os.Getppid())
}

// Wrap breaks a text between its words, into lines of at most this width.
func Wrap(text string, width int) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case len(*last)+1+len(word) <= width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
