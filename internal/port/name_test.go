package port

import (
	"bytes"
	"strings"
	"testing"

	"mpigo/provider/tcp"
)

// A name is pasted from files and other jobs. What is taken survives another trip, and no refusal repeats the secret.
func FuzzParse(f *testing.F) {
	whole := Name(tcp.Card{ID: tcp.ID{Job: 1, Rank: 2}, Secret: tcp.Secret{3}, HostName: "node7"}, make([]byte, TokenSize))
	for _, seed := range []string{whole, " " + whole + "\r\n", whole[:len(whole)-4], strings.TrimPrefix(whole, portPrefix), ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		card, token, err := Parse(name)
		if err != nil {
			if len(name) >= len(whole)/2 && strings.Contains(err.Error(), name[portPublicLength:]) {
				t.Errorf("the error repeats the name: %v", err)
			}
			return
		}
		again, sameToken, err := Parse(Name(card, token))
		if err != nil || again.ID != card.ID || again.Secret != card.Secret || !bytes.Equal(sameToken, token) {
			t.Errorf("%+v came back as %+v, %v", card, again, err)
		}
	})
}
