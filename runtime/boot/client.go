package boot

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/runtime/boot/pmi"
)

// piece keeps a whole put request within the 1,024 bytes that Slurm reads at once.
const piece = 512

// A client speaks PMI 1.1, one request at a time.
type client struct {
	socket  socket
	replies *bufio.Reader
	place   Place
}

func joinPMI(descriptor string, environ []string) (Job, error) {
	env := pmi.Line{"fd": descriptor, "rank": lookup(environ, "PMI_RANK"), "size": lookup(environ, "PMI_SIZE")}
	c := &client{socket: socket(env.Int("fd", -1)), place: Place{Rank: env.Int("rank", -1), Size: env.Int("size", 0)}}
	if c.socket < 0 || c.place.Rank < 0 || c.place.Rank >= c.place.Size {
		return nil, fmt.Errorf("PMI_FD=%s, PMI_RANK=%s and PMI_SIZE=%s do not describe a job", descriptor, env["rank"], env["size"])
	}
	unix.CloseOnExec(int(c.socket))
	c.replies = bufio.NewReaderSize(c.socket, pmi.MaxLine)
	if err := c.introduce(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *client) introduce() error {
	answers := pmi.Line{}
	for _, request := range []string{"init pmi_version=1 pmi_subversion=1", "get_my_kvsname", "get_appnum", "get_universe_size"} {
		reply, err := c.ask("cmd=%s", request)
		if err != nil {
			return err
		}
		for key, value := range reply {
			answers[key] = value
		}
	}
	c.place.Job = answers["kvsname"]
	c.place.App, c.place.UniverseSize = max(0, answers.Int("appnum", 0)), max(0, answers.Int("size", 0))
	if mapping, err := c.get(pmi.MappingKey); err == nil {
		if c.place.Hosts, err = pmi.ParseMapping(mapping, c.place.Size); err == nil {
			return nil
		}
	}
	return c.compareHostNames()
}

// compareHostNames finds the hosts under a launcher that does not tell them.
func (c *client) compareHostNames() error {
	name, _ := os.Hostname()
	if err := c.Put("host", name); err != nil {
		return err
	}
	if err := c.Fence(); err != nil {
		return err
	}
	var names []string
	for rank := range c.place.Size {
		name, err := c.Get(rank, "host")
		if err != nil {
			return err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		c.place.Hosts = append(c.place.Hosts, slices.Index(names, name))
	}
	return nil
}

func (c *client) ask(format string, args ...any) (pmi.Line, error) {
	request := fmt.Sprintf(format, args...)
	command := pmi.Parse(request)["cmd"]
	_, err := io.WriteString(c.socket, request+"\n")
	var text []byte
	if err == nil {
		text, err = c.replies.ReadSlice('\n')
	}
	if err != nil {
		return nil, fmt.Errorf("the launcher did not answer PMI's %s: %w", command, err)
	}
	reply := pmi.Parse(string(text))
	if reply.Int("rc", 0) != 0 {
		return nil, fmt.Errorf("the launcher refused PMI's %s: %s", command, reply["msg"])
	}
	return reply, nil
}

func (c *client) Place() Place { return c.place }

// Put writes the value in base 64, in pieces; each but the last ends in "+".
func (c *client) Put(key, value string) error {
	text := base64.RawURLEncoding.EncodeToString([]byte(value))
	for n := 0; ; n++ {
		part, mark := text, "."
		if len(text) > piece {
			part, mark, text = text[:piece], "+", text[piece:]
		}
		_, err := c.ask("cmd=put kvsname=%s key=%s value=%s%s", c.place.Job, pieceKey(c.place.Rank, key, n), part, mark)
		if err != nil || mark == "." {
			return err
		}
	}
}

func (c *client) Get(rank int, key string) (string, error) {
	text := ""
	for n, more := 0, true; more; n++ {
		part, err := c.get(pieceKey(rank, key, n))
		if err != nil {
			return "", fmt.Errorf("looking up the %s of rank %d: %w", key, rank, err)
		}
		part, more = strings.CutSuffix(part, "+")
		text += part
	}
	value, err := base64.RawURLEncoding.DecodeString(strings.TrimSuffix(text, "."))
	return string(value), err
}

func pieceKey(rank int, key string, n int) string {
	return "mpigo-" + key + "-" + strconv.Itoa(rank) + "-" + strconv.Itoa(n)
}

func (c *client) get(key string) (string, error) {
	reply, err := c.ask("cmd=get kvsname=%s key=%s", c.place.Job, key)
	return reply["value"], err
}

func (c *client) Fence() error {
	_, err := c.ask("cmd=barrier_in")
	return err
}

func (c *client) Abort(status int) { fmt.Fprintf(c.socket, "cmd=abort exitcode=%d\n", status) }

func (c *client) Close() error {
	_, err := c.ask("cmd=finalize")
	return err
}

// A socket is a descriptor that blocks in the calling thread and raises no SIGPIPE.
type socket int

func (s socket) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(s), p); {
		case err == unix.EINTR:
		case err == unix.EAGAIN:
			unix.Poll([]unix.PollFd{{Fd: int32(s), Events: unix.POLLIN}}, -1)
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (s socket) Write(p []byte) (int, error) {
	for written := 0; written < len(p); {
		n, err := unix.SendmsgN(int(s), p[written:], nil, nil, unix.MSG_NOSIGNAL)
		if err != nil && err != unix.EINTR {
			return written, err
		}
		written += n
	}
	return len(p), nil
}
