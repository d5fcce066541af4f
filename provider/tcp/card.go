package tcp

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/fnv"
	"net/netip"
	"os"
	"sync"
)

// An ID names a process among all jobs.
type ID struct {
	Job  uint64 // random
	Rank uint32
}

func (a ID) before(b ID) bool { return a.Job < b.Job || a.Job == b.Job && a.Rank < b.Rank }

// A Secret is what a caller must know to be heard by the processes of a job.
type Secret [16]byte

// A Card says how to reach a process. It holds a secret.
type Card struct {
	ID       ID
	Secret   Secret
	Host     uint64 // equal for processes that share abstract sockets and a loopback interface
	HostName string
	// Port is the TCP port, or 0. With no Addresses it is on the loopback interface alone.
	Port      uint16
	Addresses []netip.Addr
	// Beacon is a port at which the host refuses calls, or 0.
	Beacon uint16
	// Listening says that the process has opened its Unix socket, so that a refusal is final.
	Listening bool
}

// mostAddresses keeps a card short enough for a port's name.
const mostAddresses = 6

// LocalCard returns the card of a process on this host that has no TCP port. It needs no word
// from that process, because its Unix socket's name follows from the secret.
func LocalCard(id ID, secret Secret) Card {
	host, name := thisHost()
	return Card{ID: id, Secret: secret, Host: host, HostName: name}
}

var thisHost = sync.OnceValues(func() (uint64, string) {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	hash := fnv.New64a()
	hash.Write([]byte(name + string(boot) + namespace))
	return hash.Sum64(), name
})

// Here reports whether the process is on the caller's host.
func (c Card) Here() bool {
	host, _ := thisHost()
	return c.Host == host
}

func (c Card) socketName() string {
	return "@mpigo-" + hex.EncodeToString(c.Secret.sign("socket", c.ID.append(nil))[:12])
}

const (
	idSize        = 12
	fixedCardSize = idSize + len(Secret{}) + 8 + 2 + 2 + 1
)

func (a ID) append(b []byte) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(b, a.Job), a.Rank)
}

func idAt(b []byte) ID { return ID{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint32(b[8:])} }

// Append encodes the card, all but Listening, after b.
func (c Card) Append(b []byte) []byte {
	b = append(c.ID.append(b), c.Secret[:]...)
	b = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint64(b, c.Host), c.Port)
	b = binary.LittleEndian.AppendUint16(b, c.Beacon)
	b = appendField(append(b, byte(len(c.Addresses))), []byte(c.HostName))
	for _, address := range c.Addresses {
		b = appendField(b, address.AsSlice())
	}
	return b
}

func appendField(b, field []byte) []byte {
	field = field[:min(len(field), 255)]
	return append(append(b, byte(len(field))), field...)
}

func cutField(b []byte) (field, rest []byte, ok bool) {
	if len(b) == 0 || len(b) <= int(b[0]) {
		return nil, nil, false
	}
	return b[1:][:b[0]], b[1:][b[0]:], true
}

var errBadCard = errors.New("malformed address of a process")

// CutCard decodes the card at the start of b and returns what follows it.
func CutCard(b []byte) (c Card, rest []byte, err error) {
	if len(b) < fixedCardSize {
		return Card{}, nil, errBadCard
	}
	c.ID, b = idAt(b), b[idSize:]
	b = b[copy(c.Secret[:], b):]
	c.Host, c.Port = binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint16(b[8:])
	c.Beacon = binary.LittleEndian.Uint16(b[10:])
	name, rest, ok := cutField(b[13:])
	for n := b[12]; ok && n > 0; n-- {
		var field []byte
		field, rest, _ = cutField(rest)
		address, valid := netip.AddrFromSlice(field)
		c.Addresses = append(c.Addresses, address)
		ok = valid
	}
	c.HostName = string(name)
	if !ok {
		return Card{}, nil, errBadCard
	}
	return c, rest, nil
}
