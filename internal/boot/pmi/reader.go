package pmi

import (
	"bytes"
	"fmt"
	"strings"
)

// maxRequest bounds a request. A spawn's arguments make it long.
const maxRequest = 8 << 20

// A Reader finds requests in a stream. Most are a line; one that starts with "mcmd=" has a pair
// on each line, up to "endcmd".
type Reader struct {
	unread []byte
	long   Line
	size   int // of long
}

// Feed returns the requests that more bytes complete.
func (r *Reader) Feed(data []byte) (requests []Line, err error) {
	r.unread = append(r.unread, data...)
	for {
		line, rest, whole := bytes.Cut(r.unread, []byte("\n"))
		if r.size+len(line) > maxRequest {
			*r = Reader{}
			return requests, fmt.Errorf("a request is longer than %d bytes", maxRequest)
		}
		if !whole {
			return requests, nil
		}
		r.unread = rest
		switch text := string(line); {
		case r.long != nil && strings.TrimSpace(text) == "endcmd":
			requests = append(requests, r.long)
			r.long = nil
			r.size = 0
		case r.long != nil:
			key, value, _ := strings.Cut(text, "=")
			r.long[key], r.size = value, r.size+len(text)
		case strings.HasPrefix(text, "mcmd="):
			r.long = Parse(text)
		case strings.TrimSpace(text) != "":
			requests = append(requests, Parse(text))
		}
	}
}
