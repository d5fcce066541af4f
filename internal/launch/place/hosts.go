// Package place decides where ranks run: on which host, and on which of its CPUs.
package place

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The limits of a job.
const (
	MaxRanks     = 1 << 20
	MaxHostRanks = 4096
)

// A Host is an entry of a host list. A name may have several entries.
type Host struct {
	Name  string
	Slots int // the ranks that it takes before the next entry has its turn
	Most  int // the ranks that it may ever take, if not 0

	Uncounted bool // its one slot is only the default
}

func (h Host) String() string { return fmt.Sprint(h.Name, ":", h.Slots) }

// ErrNoHost is the error for a list or a file without any.
var ErrNoHost = errors.New("it names no host")

// countRepeats takes a name that a list repeats for a count of that host's slots.
func countRepeats(hosts []Host) ([]Host, error) {
	if len(hosts) == 0 {
		return nil, ErrNoHost
	}
	entries := map[string]int{}
	for _, host := range hosts {
		entries[host.Name]++
	}
	for i, host := range hosts {
		hosts[i].Uncounted = host.Uncounted && entries[host.Name] == 1
	}
	return hosts, nil
}

// ParseHosts reads a list such as "a,b:4".
func ParseHosts(list string) ([]Host, error) {
	var hosts []Host
	for _, entry := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		host, err := parseHost(entry)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, host)
	}
	return countRepeats(hosts)
}

// ParseHostFile reads lines of "host", "host:4" or "host slots=4". It leaves out a host with "slots=0".
func ParseHostFile(data []byte) ([]Host, error) {
	var hosts []Host
	for i, line := range Lines(data) {
		line, _, _ = strings.Cut(line, "#")
		if strings.TrimSpace(line) == "" {
			continue
		}
		host, err := parseHostLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if host.Slots > 0 {
			hosts = append(hosts, host)
		}
	}
	return countRepeats(hosts)
}

// Lines splits a text file, whatever system saved it.
func Lines(data []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(decodeText(data)), "\n")
}

// decodeText also reads UTF-16, which is what PowerShell's ">" writes.
func decodeText(data []byte) string {
	var order binary.ByteOrder
	switch string(data[:min(2, len(data))]) {
	case "\xff\xfe":
		order = binary.LittleEndian
	case "\xfe\xff":
		order = binary.BigEndian
	default:
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func parseHostLine(line string) (Host, error) {
	line = strings.Join(strings.Fields(line), " ")
	words := strings.Fields(strings.NewReplacer(" = ", "=", " =", "=", "= ", "=", " : ", ":", ": ", ":", " :", ":").Replace(line))
	host, err := parseHost(words[0])
	slots, most := -1, 0
	for _, word := range words[1:] {
		if err != nil {
			break
		}
		switch key, value, _ := strings.Cut(word, "="); strings.ToLower(key) {
		case "slots", "cpu", "count":
			slots = 0
			if value != "0" {
				slots, err = parseSlots(value)
			}
		case "max_slots", "max-slots":
			most, err = parseSlots(value)
		case "user", "username":
			host.Name = value + "@" + host.Name
			err = checkName(host.Name)
		case "ifhn":
			err = errors.New("a host cannot have an interface of its own; use -iface, which also takes a subnet")
		case "binding":
			err = errors.New("a host cannot have a binding of its own; use --bind-to, or --rankfile")
		case "port":
			err = errors.New("a host cannot have a port of its own here; name it in ssh's configuration")
		default:
			err = fmt.Errorf("%.40q is not understood; write HOST, HOST:4 or HOST slots=4", word)
		}
	}
	switch {
	case slots >= 0:
		host.Slots, host.Most, host.Uncounted = slots, most, false
	case most > 0:
		host.Slots, host.Most, host.Uncounted = most, most, false
	}
	return host, err
}

func parseHost(entry string) (host Host, err error) {
	name, slots, counted := entry, "", false
	if address, ok := strings.CutPrefix(entry, "["); ok {
		name, slots, _ = strings.Cut(address, "]")
		slots, counted = strings.TrimPrefix(slots, ":"), slots != ""
	} else if strings.Count(entry, ":") == 1 { // more are an IPv6 address
		name, slots, counted = strings.Cut(entry, ":")
	}
	switch {
	case strings.HasPrefix(name, "+"):
		return host, fmt.Errorf("%.40q: hosts cannot be given by their place in a list; name them", entry)
	case slots == "*" || slots == "auto":
		return host, fmt.Errorf("%.40q: for a rank on each core, leave out the slots and give --map-by core", entry)
	case checkName(name) != nil:
		return host, fmt.Errorf("%.40q is not a host name", entry)
	}
	host = Host{Name: name, Slots: 1, Uncounted: !counted}
	if counted {
		host.Slots, err = parseSlots(slots)
	}
	return host, err
}

// checkName takes a name or an address, with or without a user. A leading dash would be an option to ssh.
func checkName(name string) error {
	address := name[strings.LastIndex(name, "@")+1:]
	_, notAddress := netip.ParseAddr(address)
	if name == "" || name[0] == '-' || len(name) > 255 || strings.ContainsFunc(name, foreignToNames) || strings.Contains(address, ":") && notAddress != nil {
		return fmt.Errorf("%.40q is not a host name", name)
	}
	return nil
}

func foreignToNames(r rune) bool {
	return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-_.:@%", r))
}

func parseSlots(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > MaxHostRanks {
		return 0, fmt.Errorf("%.40q is not a number of slots from 1 to %d", text, MaxHostRanks)
	}
	return n, nil
}

// Slots returns the number of ranks that hosts take in one round.
func Slots(hosts []Host) (total int) {
	for _, host := range hosts {
		total += host.Slots
	}
	return total
}

// A hostCycle hands out hosts to ranks, and starts over when all slots are taken.
type hostCycle struct {
	round []string
	next  int
}

// newHostCycle fills one host after the other, or, if cyclic, gives each one rank in turn.
func newHostCycle(hosts []Host, cyclic bool) *hostCycle {
	d := &hostCycle{}
	for turn, total := 0, min(Slots(hosts), MaxRanks); len(d.round) < total; turn++ {
		for _, host := range hosts {
			for slot := turn; slot < host.Slots && len(d.round) < total && (!cyclic || slot == turn); slot++ {
				d.round = append(d.round, host.Name)
			}
		}
	}
	return d
}

// Next returns the host of the next rank: the next that has room, if any has.
func (d *hostCycle) Next(hasRoom func(name string) bool) (name string, ok bool) {
	for range d.round {
		name = d.round[d.next%len(d.round)]
		d.next++
		if hasRoom(name) {
			return name, true
		}
	}
	return "", false
}
