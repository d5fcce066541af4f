package trace

import (
	"bufio"
	"strconv"
)

// A line is one event being written as JSON.
type line struct {
	out  *bufio.Writer
	text []byte
}

// begin starts an event; its time is in nanoseconds.
func (l *line) begin(phase, category, name string, rank, thread, time int64) *line {
	l.text = append(l.text[:0], ",\n{"...)
	l.string("name", name).string("cat", category).string("ph", phase)
	return l.number("pid", rank).number("tid", thread).microseconds("ts", time)
}

func (l *line) key(key string) {
	if l.text[len(l.text)-1] != '{' {
		l.text = append(l.text, ',')
	}
	l.text = append(append(append(l.text, '"'), key...), '"', ':')
}

func (l *line) number(key string, n int64) *line {
	l.key(key)
	l.text = strconv.AppendInt(l.text, n, 10)
	return l
}

// microseconds does without floating point, which the program may have set to trap.
func (l *line) microseconds(key string, nanoseconds int64) *line {
	n := max(nanoseconds, 0)
	l.number(key, n/1000)
	l.text = append(l.text, '.', '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10))
	return l
}

// flag writes a key only if it is true.
func (l *line) flag(key string, set bool) *line {
	if set {
		l.key(key)
		l.text = append(l.text, "true"...)
	}
	return l
}

const hexDigits = "0123456789abcdef"

// string writes a key unless its text is empty. Bytes that are not UTF-8 become U+FFFD.
func (l *line) string(key, text string) *line {
	if text == "" {
		return l
	}
	l.key(key)
	l.text = append(l.text, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			l.text = append(l.text, '\\', byte(c))
		case c < ' ':
			l.text = append(l.text, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		default:
			l.text = append(l.text, string(c)...)
		}
	}
	l.text = append(l.text, '"')
	return l
}

// id writes 64 bits as a string, since a JSON number may keep only 53. It leaves out 0.
func (l *line) id(key string, id uint64) *line {
	if id != 0 {
		l.key(key)
		l.text = append(strconv.AppendUint(append(l.text, `"0x`...), id, 16), '"')
	}
	return l
}

func (l *line) args() *line {
	l.key("args")
	l.text = append(l.text, '{')
	return l
}

func (l *line) endArgs() {
	l.text = append(l.text, '}')
	l.end()
}

// end leaves an error for the writer's Flush.
func (l *line) end() { l.out.Write(append(l.text, '}')) }
