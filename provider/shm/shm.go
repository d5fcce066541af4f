// Package shm moves frames between the ranks of one host through rings in shared memory.
//
// A sender makes a ring on first use and announces it in the receiver's mailbox, so the
// rings that a rank polls, and the memory that it touches, follow the peers it talks to.
package shm

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"mpigo/provider"
	"mpigo/runtime/shmem"
	"mpigo/runtime/tool"
)

var (
	ringSize = tool.Declare(tool.Setting{
		Name: "SHM_RING_SIZE", Kind: tool.Bytes, Default: "0", Max: 64 << 20, Verbosity: tool.TunerDetail,
		Help: "Size of the ring to each other rank of a host, rounded down to a power of two of 16K or more. " +
			"With a core for each rank, all its memory is taken at the first message. " +
			"0 chooses from 256K down to 16K as the host's ranks grow in number.",
	})
	kernelCopy = tool.Declare(tool.Setting{
		Name: "SHM_KERNEL_COPY", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerBasic,
		Help: "Let the kernel copy straight between ranks (process_vm_readv) where that is faster and allowed.",
	})
)

const (
	smallestRing = 16 << 10
	largestRing  = 256 << 10
	crowdedRing  = 64 << 10 // the largest when several ranks share a core's cache
	ringBudget   = 2 << 20  // for all the rings into one rank
	sizeBits     = 63       // of an announcement: a ring's offset, plus the logarithm of its capacity
	burst        = 256      // frames taken from one ring before the next has its turn
)

// A Provider is one rank's end of the host's rings.
type Provider struct {
	host       *shmem.Host
	peers      []int // by rank on the host, ascending
	capacity   int
	crowded    bool
	kernelCopy bool
	news       *atomic.Uint64
	inbound    []*inbound
	fleets     map[int]*fleet // by rank on the host
	mapped     []shmem.Region
	polls      int
}

type inbound struct {
	reader
	peer   int
	writer shmem.Doorbell
}

// New returns the provider for a host whose ranks are these peers, in ascending order.
func New(host *shmem.Host, peers []int, settings *tool.Settings, crowded bool) *Provider {
	capacity := settings.Int(ringSize)
	if capacity == 0 {
		if capacity = min(largestRing, ringBudget/len(peers)); crowded {
			capacity = min(capacity, crowdedRing)
		}
	}
	capacity = 1 << (bits.Len(uint(max(capacity, smallestRing))) - 1)
	return &Provider{host: host, peers: peers, capacity: capacity, crowded: crowded,
		kernelCopy: settings.Bool(kernelCopy), news: host.News(host.Rank()), fleets: map[int]*fleet{}}
}

// Name returns "shm".
func (p *Provider) Name() string { return "shm" }

// Dial makes a ring to a peer on this host.
func (p *Provider) Dial(peer int) (provider.Link, error) {
	rank, ok := slices.BinarySearch(p.peers, peer)
	if !ok {
		return nil, fmt.Errorf("rank %d is on another host, which shared memory cannot reach", peer)
	}
	region, err := p.host.Allocate(regionSize(p.capacity))
	if err != nil {
		return nil, err
	}
	f, memory := p.fleet(rank), region.Bytes[:framesAt+p.capacity]
	// A crowded host may have very many rings, and a page fault or a cache miss is small beside its switches of process.
	if p.mapped = append(p.mapped, region); !p.crowded {
		shmem.Populate(memory)
		f.held = append(f.enlist(region.Bytes, p.capacity, p.host.Rank() > rank), f.held...)
	}
	shmem.Word(region.Bytes, writerAt).Store(uint64(p.host.Rank()))
	for news := p.host.News(rank); ; {
		older := news.Load()
		shmem.Word(region.Bytes, nextRingAt).Store(older)
		if news.CompareAndSwap(older, uint64(region.Offset)+uint64(bits.TrailingZeros(uint(p.capacity)))) {
			break
		}
	}
	return &link{writer: writer{ring: ringIn(memory, f)}, reader: p.host.Doorbell(rank), provider: p, rank: rank}, nil
}

func (p *Provider) fleet(rank int) *fleet {
	if p.fleets[rank] == nil {
		p.fleets[rank] = new(fleet)
	}
	return p.fleets[rank]
}

// Poll delivers what has arrived in the rings.
func (p *Provider) Poll(sink provider.Sink) (busy bool, err error) {
	if p.polls++; p.news.Load() != 0 {
		if err := p.adoptRings(); err != nil {
			return false, err
		}
	}
	for _, in := range p.inbound {
		for left := burst; left > 0; left-- {
			size, ok := in.peek()
			if !ok {
				in.streak = 0
				break
			}
			if size >= shuttled {
				number, frame := in.takeShuttle(size)
				if frame == nil {
					return busy, fmt.Errorf("rank %d announced a frame that shared memory does not hold", in.peer)
				}
				if !sink.Deliver(in.peer, frame) {
					left = 0
				}
				in.fleet.keep(number)
			} else if frame := in.take(size); frame != nil && !sink.Deliver(in.peer, frame) {
				left = 0
			}
			if busy = true; in.release() {
				in.writer.Ring()
			}
		}
	}
	return busy, nil
}

func (p *Provider) adoptRings() error {
	for announced := p.news.Swap(0); announced != 0; {
		capacity := 1 << (announced & sizeBits)
		region, err := p.host.Map(int64(announced&^sizeBits), regionSize(capacity))
		if err != nil {
			return err
		}
		p.mapped = append(p.mapped, region)
		rank := int(uint32(shmem.Word(region.Bytes, writerAt).Load()))
		if rank >= len(p.peers) {
			return fmt.Errorf("a ring in shared memory is from rank %d of a host that has %d", rank, len(p.peers))
		}
		f := p.fleet(rank)
		f.enlist(region.Bytes, capacity, rank > p.host.Rank())
		p.inbound = append(p.inbound, &inbound{reader{ring: ringIn(region.Bytes[:framesAt+capacity], f)}, p.peers[rank], p.host.Doorbell(rank)})
		announced = shmem.Word(region.Bytes, nextRingAt).Load()
	}
	return nil
}

// Arm returns this rank's doorbell.
func (p *Provider) Arm() int { return p.host.Arm() }

// Disarm tells senders that they need not ring.
func (p *Provider) Disarm(readable bool) { p.host.Disarm(readable) }

// Close unmaps the rings and leaves the host's arena.
func (p *Provider) Close() error {
	for _, region := range p.mapped {
		p.host.Unmap(region)
	}
	p.mapped, p.inbound, p.fleets = nil, nil, nil
	p.host.Close()
	return nil
}

type link struct {
	writer
	reader   shmem.Doorbell
	provider *Provider
	rank     int
	polls    int // the provider's, at the last Post
}

func (l *link) MaxFrame() int { return largestFrame(int(l.capacity())) }

func (l *link) Commit() {
	l.commit()
	l.reader.Ring()
}

func (l *link) Post(head provider.Head, body []byte) bool {
	if l.position >= l.limit && !l.makeRoom(shmem.LineSize) {
		return false
	}
	line := l.line()
	line.head = head
	l.publish(lineHead+uint64(copy(line.body[:], body)), shmem.LineSize)
	if l.reader.Ring(); l.polls != l.provider.polls {
		l.polls = l.provider.polls
	} else if l.position >= l.nextClaim {
		l.claimAhead()
	}
	return true
}

var errKernelCopyOff = errors.New("the kernel's copy is turned off")

func (l *link) Read(address uint64, into []byte) error {
	if !l.provider.kernelCopy {
		return errKernelCopyOff
	}
	return l.provider.host.ReadPeer(l.rank, address, into)
}

func (l *link) Waiting() bool { return l.provider.host.Waiting(l.rank).Load() != 0 }

// ShowWaiting is a hint, so it needs no order with other stores.
func (p *Provider) ShowWaiting(waiting bool) {
	var flag uint64
	if waiting {
		flag = 1
	}
	shmem.Publish(p.host.Waiting(p.host.Rank()), flag)
}
