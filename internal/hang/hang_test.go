package hang

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mpigo/internal/symbol"
)

func receiving(rank, size, line, peer, tag int) Rank {
	return Rank{Job: "j", Rank: rank, Size: size, Calls: []Call{{
		Procedure: "MPI_Recv", Place: Place{Source: symbol.Source{File: "/src/a.c", Line: line}},
		Wants: []Want{{"receive from", Message{Peer: peer, PeerInComm: peer, Tag: tag, Comm: "MPI_COMM_WORLD"}}},
	}}}
}

func job(size int, rank func(int) Rank) (ranks []Rank) {
	for r := range size {
		ranks = append(ranks, rank(r))
	}
	return ranks
}

func TestARingWithAnOddRank(t *testing.T) {
	got := Deadlock(job(1000, func(r int) Rank {
		if r == 617 {
			return receiving(r, 1000, 20, 618, 9)
		}
		return receiving(r, 1000, 10, (r+1)%1000, 3)
	}))
	const want = `deadlock: every rank waits, and no message is on its way
  ranks 0-616, 618-999: MPI_Recv at a.c:10
      waits to receive from its own rank+1, tag 3, on MPI_COMM_WORLD
  rank 617: MPI_Recv at a.c:20
      waits to receive from rank 618, tag 9, on MPI_COMM_WORLD
The cycle: rank 0 -> 1 -> 2 -> 3 -> ... -> 997 -> 998 -> 999 -> 0 (1000 ranks, each waiting for the next).
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnyReportFitsAScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, lines := range []int{1, 3, 8, 50, 1000} {
		report := Deadlock(job(1000, func(r int) Rank {
			return receiving(r, 1000, 1+random.IntN(lines), random.IntN(1000), random.IntN(50))
		}))
		if strings.Count(report, "\n") > 40 || !strings.Contains(report, "The cycle") {
			t.Errorf("with %d places:\n%s", lines, report)
		}
	}
}

func FuzzDecode(f *testing.F) {
	whole := Append(nil, receiving(0, 2, 1, 1, 0), receiving(1, 2, 1, Any, Any))
	f.Add(whole)
	f.Add(whole[:len(whole)-3])
	f.Fuzz(func(t *testing.T, b []byte) {
		parsePage(b)
		ranks, _ := Decode(b)
		again, err := Decode(Append(nil, ranks...))
		if diff := cmp.Diff(ranks, again); diff != "" || err != nil {
			t.Fatal(diff, err)
		}
		if text := Snapshot(ranks) + Deadlock(ranks); strings.Contains(text, "\x1b") {
			t.Fatalf("it steers the terminal: %q", text)
		}
	})
}

// A fakeRank is a rank whose tally the test sets.
type fakeRank struct {
	rank     int
	fakeJob  *fakeJob
	detector *Detector
	tally    Tally
	working  bool
}

type fakeJob struct {
	ranks   []*fakeRank
	verdict []Rank
	links   map[[2]int]bool
}

func newFakeJob(size int) *fakeJob {
	s := &fakeJob{links: map[[2]int]bool{}}
	for rank := range size {
		p := &fakeRank{rank: rank, fakeJob: s}
		p.detector = NewDetector(p, rank, size, 0)
		s.ranks = append(s.ranks, p)
	}
	return s
}

func (p *fakeRank) Stuck(int) (Tally, bool) { return p.tally, !p.working }
func (p *fakeRank) Describe() Rank          { return receiving(p.rank, len(p.fakeJob.ranks), 1, 0, 0) }
func (p *fakeRank) Deadlocked(all []Rank)   { p.fakeJob.verdict = all }
func (p *fakeRank) Stalled([]Rank)          { panic("no puppet has a doubt") }

func (p *fakeRank) Post(to int, message []byte) {
	p.fakeJob.links[[2]int{min(p.rank, to), max(p.rank, to)}] = true
	p.fakeJob.ranks[to].detector.Receive(p.rank, message)
}

func (s *fakeJob) run(between func()) {
	for range 200 {
		for _, p := range s.ranks {
			p.detector.Step()
		}
		between()
	}
}

func TestOnlyAStillJobIsCalledDeadlocked(t *testing.T) {
	for _, size := range []int{1, 2, 7, 300} {
		for name, disturb := range map[string]func(*fakeRank){
			"a rank works":         func(p *fakeRank) { p.working = true },
			"a frame is in flight": func(p *fakeRank) { p.tally.Sent = 1 },
			"waits keep ending":    func(p *fakeRank) { p.tally.Events++ },
		} {
			t.Run(fmt.Sprint(size, name), func(t *testing.T) {
				s := newFakeJob(size)
				odd := s.ranks[size*2/3]
				disturb(odd)
				s.run(func() { disturb(odd) })
				if s.verdict != nil {
					t.Fatal("a deadlock was found")
				}
				odd.working, s.ranks[0].tally.Received = false, odd.tally.Sent
				s.run(func() {})
				if len(s.verdict) != size {
					t.Fatalf("once all was still, the verdict had %d ranks", len(s.verdict))
				}
				if len(s.links) != size-1 {
					t.Errorf("%d pairs of ranks spoke, which is no tree", len(s.links))
				}
			})
		}
	}
}

func FuzzDetector(f *testing.F) {
	f.Add(uint8(1), []byte{byte(counted), 1, 2})
	f.Add(uint8(0), []byte{byte(describe)})
	f.Add(uint8(2), []byte{byte(lastPiece), 7})
	f.Fuzz(func(t *testing.T, from uint8, message []byte) {
		s := newFakeJob(4)
		s.ranks[0].working = true
		s.run(func() { s.ranks[0].detector.Receive(int(from), message) })
		if s.verdict != nil {
			t.Fatal("a message alone condemned a job whose rank 0 works")
		}
	})
}
