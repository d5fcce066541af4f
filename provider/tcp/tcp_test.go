package tcp

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"mpigo/internal/tool"
	"mpigo/provider"
	"mpigo/provider/providertest"
)

// A directory lists a test's processes, whose ranks are their peer numbers even if their jobs differ.
type directory struct{ cards []Card }

func (d *directory) Card(peer int) (Card, error) { return d.cards[peer], nil }
func (d *directory) Number(id ID) (int, bool)    { return int(id.Rank), int(id.Rank) < len(d.cards) }

type way int

const (
	overIPv4 way = iota
	overIPv6
	overUnix
)

func openAll(t *testing.T, ranks int, w way, environ ...string) (providers []provider.Provider, d *directory) {
	d = new(directory)
	settings, _ := tool.Read(append(environ, "MPIGO_INTERFACES=::1/128"))
	for rank := range ranks {
		config := Config{ID: ID{1, uint32(rank)}, Secret: Secret{1}, Directory: d, Settings: settings}
		if w == overUnix {
			config.ID.Job = uint64(time.Now().UnixNano())
		}
		p, err := New(config)
		if err == nil {
			err = []func() error{p.ListenOnLoopback, p.ListenOnNetwork, p.ListenLocally}[w]()
		}
		if err != nil {
			t.Fatal(err)
		}
		card := p.Card()
		if w == overIPv6 {
			card.Host++
		}
		providers = append(providers, p)
		d.cards = append(d.cards, card)
	}
	return providers, d
}

func TestConformance(t *testing.T) {
	for w, name := range []string{"IPv4", "IPv6", "Unix"} {
		t.Run(name, func(t *testing.T) {
			providertest.Run(t, func(t *testing.T, ranks int) []provider.Provider {
				providers, _ := openAll(t, ranks, way(w))
				return providers
			})
		})
	}
}

func TestCrossingCallsLeaveOneConnection(t *testing.T) {
	providers, _ := openAll(t, 2, overIPv4)
	j := providertest.NewJob(t, providers)
	j.Ranks[0].Link(1)
	j.Ranks[1].Link(0)
	for size := range 20 {
		j.Ranks[size%2].Send(1-size%2, 1+size)
	}
	j.Drain()
	j.Until("one listener, one beacon and one connection each", func() bool {
		return len(providers[0].(*Provider).watched) == 3 && len(providers[1].(*Provider).watched) == 3
	})
}

func TestFirstFrameNeedsNoFurtherPollOfItsSender(t *testing.T) {
	providers, _ := openAll(t, 2, overIPv4)
	j := providertest.NewJob(t, providers)
	for !j.Ranks[0].TrySend(1, 8) {
		j.Ranks[0].Poll()
	}
	sender := j.Ranks[0]
	j.Ranks = j.Ranks[1:]
	j.Drain()
	j.Ranks = append(j.Ranks, sender)
}

func call(t *testing.T, card Card, say []byte) net.Conn {
	c, err := net.Dial("tcp", netip.AddrPortFrom(loopback, card.Port).String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	c.Write(say)
	return c
}

func TestStrangersDisturbNothing(t *testing.T) {
	providers, d := openAll(t, 2, overIPv4, "MPIGO_NETWORK_TIMEOUT=1")
	j, victim := providertest.NewJob(t, providers), d.cards[1]
	wrongSecret, wrongRank := victim, victim
	wrongSecret.Secret[3]++
	wrongRank.ID.Rank = 0
	record := []byte{1, 0, 0, 0, 0, 0, 0, 0, 'x'}
	var callers []net.Conn
	for _, say := range [][]byte{[]byte("GET / HTTP/1.0\r\n\r\n"), bytes.Repeat([]byte{0xff}, 5000), newHello(version, ID{1, 0}, victim)[:helloSize-1],
		append(newHello(version, ID{1, 0}, wrongSecret), record...), append(newHello(version, ID{1, 0}, wrongRank), record...), append(newHello(version, ID{1, 7}, victim), record...)} {
		callers = append(callers, call(t, victim, say))
	}
	for range 2 * mostNewCallers {
		callers = append(callers, call(t, victim, nil))
	}
	j.Ranks[0].Send(1, 100)
	j.Ranks[1].Send(0, 100)
	j.Drain()
	j.Until("strangers to go", func() bool { return len(providers[1].(*Provider).watched) == 3 })
	for i, c := range callers {
		if heard, _ := io.ReadAll(c); len(heard) > 0 {
			t.Errorf("stranger %d was told %q", i, heard)
		}
	}
}

func TestTheAddressThatProvesTheSecretIsFound(t *testing.T) {
	providers, d := openAll(t, 2, overIPv4)
	card := &d.cards[1]
	card.Host++
	for i, reply := range [][]byte{bytes.Repeat([]byte{byte(welcome)}, 100), nil} { // a liar, and one that stays silent
		address := netip.AddrFrom4([4]byte{127, 0, 0, byte(2 + i)})
		l, err := net.Listen("tcp", netip.AddrPortFrom(address, card.Port).String())
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		go func() {
			if c, err := l.Accept(); err == nil {
				c.Write(reply)
				io.Copy(io.Discard, c)
				c.Close()
			}
		}()
		card.Addresses = append(card.Addresses, address)
	}
	card.Addresses = append(card.Addresses, netip.AddrFrom4([4]byte{127, 0, 0, 9}), loopback)
	j := providertest.NewJob(t, providers)
	for size := range 10 {
		j.Ranks[0].Send(1, 1+1000*size)
	}
	j.Drain()
}

func faultOf(t *testing.T, p provider.Provider) string {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := p.Poll(drain{}); err != nil {
			return err.Error()
		}
	}
	t.Fatal("no error")
	return ""
}

func TestLostPeersAreNamed(t *testing.T) {
	providers, d := openAll(t, 3, overIPv4, "MPIGO_NETWORK_TIMEOUT=1")
	d.cards[2].HostName = "faraway"
	link, _ := providers[0].Dial(2)
	for len(providers[0].(*Provider).open) == 0 {
		providers[0].Poll(drain{})
		providers[2].Poll(drain{})
	}
	crashed := providers[2].(*Provider)
	for _, s := range crashed.watched {
		crashed.release(s)
	}
	if got, want := faultOf(t, providers[0]), "rank 2 on host faraway is out of reach: it ended without finalising MPI"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if link.Reserve(8) == nil {
		t.Error("a link to a lost peer is full")
	}
	d.cards[2].Host++
	d.cards[2].Addresses = []netip.Addr{loopback}
	providers[1].Dial(2)
	if got := faultOf(t, providers[1]); !strings.Contains(got, "host faraway") || !strings.Contains(got, "127.0.0.1") || !strings.Contains(got, "refused") {
		t.Errorf("got %q", got)
	}
}

func TestOrderOfAddresses(t *testing.T) {
	own := []localAddress{{"docker0", netip.MustParsePrefix("172.17.0.1/16")}, {"eth0", netip.MustParsePrefix("10.0.0.1/24")}}
	docker, far, near := netip.MustParseAddr("172.17.0.1"), netip.MustParseAddr("10.8.0.2"), netip.MustParseAddr("10.0.0.2")
	if got := likeliestFirst([]netip.Addr{docker, far, near}, own, false); !slices.Equal(got, []netip.Addr{near, far, docker}) {
		t.Errorf("got %v", got)
	}
	if got := likeliestFirst([]netip.Addr{docker, far, near}, own, true); !slices.Equal(got, []netip.Addr{far, near, docker}) {
		t.Errorf("in the user's order: got %v", got)
	}
}

func TestAProbeIsAnsweredOnlyByAPeerThatPolls(t *testing.T) {
	providers, _ := openAll(t, 2, overIPv4)
	j, asker, peer := providertest.NewJob(t, providers), providers[0].(*Provider), providers[1].(*Provider)
	for range 100 {
		j.Ranks[0].Poll()
		if answered, err := asker.Probe(1); answered || err != nil {
			t.Fatalf("of a busy peer: %t, %v", answered, err)
		}
	}
	j.Until("an answer", func() bool { answered, _ := asker.Probe(1); return answered })
	if len(peer.links)+len(asker.links) > 0 {
		t.Error("a probe has left a link")
	}
	peer.release(peer.listeners[0])
	j.Until("word that the peer is gone", func() bool { _, err := asker.Probe(1); return err != nil })
}
