package boot

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
)

// pieceSize keeps a whole put request within the 1,024 bytes that Slurm reads at once.
const pieceSize = 512

// A client speaks PMI 1.1, one request at a time.
type client struct {
	mu         sync.Mutex // held from a request to its reply; it also guards replies, departure and deaths
	socket     socket
	replies    *bufio.Reader
	environ    []string
	underSlurm bool
	departure  bool // the launcher has told of one
	deaths     deathLog
	place      Place
}

func newClient(fd int, environ []string) *client {
	return &client{socket: socket(fd), replies: bufio.NewReaderSize(socket(fd), pmi.MaxLine), environ: environ}
}

func (c *client) underMpiexec() bool { return strings.HasPrefix(c.place.Job, pmi.OwnJobPrefix) }

func joinByDescriptor(environ []string) (Job, error) {
	env := pmi.Line{"fd": Getenv(environ, "PMI_FD"), "rank": Getenv(environ, "PMI_RANK"), "size": Getenv(environ, "PMI_SIZE")}
	rank, size := env.Int("rank", -1), env.Int("size", 0)
	if rank < 0 || rank >= size {
		return nil, fmt.Errorf("PMI_FD=%s, PMI_RANK=%s and PMI_SIZE=%s do not describe a job", env["fd"], env["rank"], env["size"])
	}
	fd, err := claimRank(environ)
	if err != nil {
		return nil, err
	}
	if fd < 0 {
		return newSingleton(environ), nil
	}
	c := newClient(fd, environ)
	c.place.Rank, c.place.Size = rank, size
	if err := c.introduce(); err != nil {
		return nil, err
	}
	return c, nil
}

// joinByPort calls the launcher, which answers with a greeting and the size, rank and debug level.
func joinByPort(environ []string) (Job, error) {
	address := Getenv(environ, "PMI_PORT")
	fd, err := dial(address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the launcher at PMI_PORT=%s: %w", address, err)
	}
	c, told := newClient(fd, environ), pmi.Line{}
	_, err = c.ask("cmd=initack pmiid=%s", Getenv(environ, "PMI_ID"))
	for i := 0; i < 3 && err == nil; i++ {
		var line pmi.Line
		line, err = c.exchange("initack", "")
		maps.Copy(told, line)
	}
	c.place.Rank, c.place.Size = told.Int("rank", -1), told.Int("size", 0)
	if err == nil && (c.place.Rank < 0 || c.place.Rank >= c.place.Size) {
		err = fmt.Errorf("the launcher at PMI_PORT=%s gave no rank and size", address)
	}
	if err == nil {
		err = c.introduce()
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return c, nil
}

func (c *client) introduce() error {
	answers := pmi.Line{}
	for _, request := range []string{"init pmi_version=1 pmi_subversion=1", "get_my_kvsname", "get_appnum", "get_universe_size"} {
		if request == "get_appnum" && strings.HasPrefix(answers["kvsname"], pmi.OwnJobPrefix) {
			request += " " + pmi.ReportsWaits + "=1"
		}
		reply, err := c.ask("cmd=%s", request)
		if err != nil {
			return err
		}
		maps.Copy(answers, reply)
	}
	c.place.Job, c.place.Spawned = answers["kvsname"], Getenv(c.environ, "PMI_SPAWNED") == "1"
	if c.underMpiexec() {
		c.place.Cores, _ = strconv.Atoi(Getenv(c.environ, pmi.CoresVariable))
	}
	c.underSlurm = c.place.Job == Getenv(c.environ, "SLURM_JOB_ID")+"."+Getenv(c.environ, "SLURM_STEP_ID")
	c.place.App, c.place.UniverseSize = max(0, answers.Int("appnum", 0)), max(0, answers.Int("size", 0))
	if mapping, err := c.get(pmi.MappingKey); err == nil {
		c.place.Hosts, err = pmi.ParseMapping(mapping, c.place.Size)
		if err == nil {
			return nil
		}
	}
	return c.compareHostNames()
}

// compareHostNames finds the hosts under a launcher that does not tell them.
func (c *client) compareHostNames() (err error) {
	name, _ := os.Hostname()
	if err := c.Put("host", name); err != nil {
		return err
	}
	if err := c.Fence(); err != nil {
		return err
	}
	c.place.Hosts, err = NumberHosts(c.place.Size, func(rank int) (string, error) { return c.Get(rank, "host") })
	return err
}

func (c *client) ask(format string, args ...any) (pmi.Line, error) {
	request := fmt.Sprintf(format, args...)
	return c.exchange(pmi.Parse(request)["cmd"], request+"\n")
}

func (c *client) exchange(command, request string) (pmi.Line, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := io.WriteString(c.socket, request)
	var text []byte
	for err == nil {
		text, err = c.replies.ReadBytes('\n') // Slurm's process mapping has no limit
		if !c.takeNotice(string(text)) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the launcher did not answer PMI's %s: %w", command, err)
	}
	reply := pmi.Parse(string(text))
	if reply.Int("rc", 0) != 0 {
		return nil, fmt.Errorf("the launcher refused PMI's %s: %s", command, pmi.Unescape(reply["msg"]))
	}
	return reply, nil
}

func (c *client) Place() Place { return c.place }

// pieces returns a value in base 64; each piece but the last ends in "+".
func pieces(value string) (parts []string) {
	text := base64.RawURLEncoding.EncodeToString([]byte(value))
	for ; len(text) > pieceSize; text = text[pieceSize:] {
		parts = append(parts, text[:pieceSize]+"+")
	}
	return append(parts, text+".")
}

func (c *client) Put(key, value string) error {
	for n, part := range pieces(value) {
		if _, err := c.ask("cmd=put kvsname=%s key=%s value=%s", c.place.Job, pieceKey(c.place.Rank, key, n), part); err != nil {
			return err
		}
	}
	return nil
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
