package port

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"mpigo/internal/mpierr"
	"mpigo/provider/tcp"
)

const (
	// TokenSize is the length of what sets a port apart from its process's others.
	TokenSize  = 16
	portPrefix = "mpigo:"
	// portHostName is as much of the host's name as leaves a port's under the 256 bytes of the tightest ABI.
	portHostName = 24
	// portPublicLength is the length of the ID that precedes the secret in a name, so it is safe even with the prefix lost.
	portPublicLength = 16
)

// Name returns the name of the port with this token, in the process that has this card.
func Name(card tcp.Card, token []byte) string {
	card.HostName = card.HostName[:min(len(card.HostName), portHostName)]
	return portPrefix + base64.RawURLEncoding.EncodeToString(append(card.Append(nil), token...))
}

// Parse returns the card and the token in a port's name. It ignores the white space that a name picks up in a file.
func Parse(name string) (card tcp.Card, token []byte, err error) {
	text, ours := strings.CutPrefix(strings.TrimSpace(name), portPrefix)
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		card, token, err = tcp.CutCard(encoded)
	}
	if !ours || err != nil || len(token) != TokenSize {
		return card, nil, mpierr.Port.New("%s is not a whole port name from mpigo's MPI_Open_port", withoutSecret(name))
	}
	card.Listening = true
	return card, token, nil
}

// describePort is how messages refer to a port: its name would put the job's secret into logs.
func describePort(card tcp.Card) string {
	return fmt.Sprintf("the port of rank %d on host %s", card.ID.Rank, card.HostName)
}

// withoutSecret quotes what was given as a port's name, which may be most of a real one.
func withoutSecret(name string) string {
	if len(name) <= portPublicLength {
		return strconv.Quote(name)
	}
	return fmt.Sprintf("%q... (%d bytes)", name[:portPublicLength], len(name))
}
