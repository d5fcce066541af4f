package coll

import (
	"encoding/binary"
	"time"

	"mpigo/internal/autotune"
	"mpigo/internal/datatype"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
)

var directLimit = tool.Declare(tool.Setting{
	Name: "ALLTOALL_DIRECT_COPY_LIMIT", Kind: tool.Bytes, Default: "64K", Verbosity: tool.TunerDetail, Scope: tool.AllEqual,
	Help: "In a blocking alltoall within a host, contiguous blocks above this size are copied straight " +
		"from process to process by the kernel, whenever that proves faster than shared cells.",
})

// In an alltoall every rank makes both copies through the cells, so the kernel's one copy can be faster.
// Whether it is depends on the processor, on where the ranks run, and on whether the blocks are newly written.
const (
	byKernel = iota
	byCells
)

// A rank posts one of these in place of an address, and again once it has copied. The lowest of all decides.
const (
	unable = iota
	unwilling
	served
)

// direct is what a board knows about the kernel's copies.
type direct struct {
	refused bool
	tuners  autotune.BySize // of a block; only rank 0's count
}

func (b *board) mayCopyDirectly(c *Call) bool {
	return c.Kind == Alltoall && c.bytes > b.team.Settings.Int(directLimit) && !b.direct.refused
}

// alltoallByKernelOrCells makes an alltoall in the way that rank 0 has found faster, if all ranks can.
// They vote with their addresses, which also keeps the wait for a late rank out of the measurement.
func (b *board) alltoallByKernelOrCells(d *blockMove, inPlace bool) {
	b.announce("shared_fastest", "all ranks are on one host, and the blocks are long")
	tuner := b.direct.tuners.For(d.bytes)
	vote, addresses := b.directAddress(d, inPlace), b.takeTurns(1)
	if b.rank == 0 && vote != unable && tuner.Pick() == byCells {
		vote = unwilling
	}
	lowest := b.allPost(addresses, vote)
	began := time.Now()
	if lowest > unwilling && b.alltoallByKernel(d, addresses) {
		// It has to win by a margin, since it also slows the program's next writes to its blocks.
		tuner.Record(byKernel, time.Since(began)*6/5, d.bytes)
		return
	}
	b.moveBlocks(d)
	if lowest == unwilling && b.err == nil {
		tuner.Record(byCells, time.Since(began), d.bytes)
	}
}

// alltoallByKernel has each rank read its blocks out of the others' buffers, and then post whether the kernel served it.
// So all ranks return false, or none, and none returns to its program while another still reads its buffer.
func (b *board) alltoallByKernel(d *blockMove, addresses ticket) bool {
	b.noteDirect(Sent, d.source)
	copyUnlessSame(d.target(b.rank), d.source(b.rank))
	outcome := uint64(served)
	for distance := 1; distance < b.size && outcome == served; distance++ {
		if b.readDirect(d, b.after(distance), addresses) != nil {
			outcome = unable
		}
	}
	if b.allPost(b.takeTurns(1), outcome) == unable {
		b.direct.refused = b.err == nil
		b.noteDirect(Received, func(int) datatype.Buffer { return nothing })
		return false
	}
	b.noteDirect(Received, d.target)
	b.allHaveBegun()
	return true
}

// directAddress returns where the others find this rank's blocks, or unable.
func (b *board) directAddress(d *blockMove, inPlace bool) uint64 {
	source, readable := d.in.blocks(0, b.size).Contiguous()
	if _, writable := d.out.blocks(0, b.size).Contiguous(); !readable || !writable || inPlace || b.team.ReadPeer == nil {
		return unable
	}
	return shmem.Address(source)
}

func (b *board) readDirect(d *blockMove, writer int, addresses ticket) error {
	into, _ := d.target(writer).Contiguous()
	return b.team.ReadPeer(b.team.local.Peer(b.ranks[writer]), b.postedWord(writer, addresses)+uint64(b.rank*d.bytes), into)
}

// allPost posts a word, waits for the others', and returns the lowest of all, or unable if the call has failed.
func (b *board) allPost(turn ticket, word uint64) uint64 {
	var line [8]byte
	binary.NativeEndian.PutUint64(line[:], word)
	b.postBytes(turn, line[:])
	for distance := 1; distance < b.size; distance++ {
		word = min(word, b.postedWord(b.after(distance), turn))
	}
	if b.err != nil {
		return unable
	}
	return word
}

func (b *board) postedWord(rank int, turn ticket) uint64 {
	return binary.NativeEndian.Uint64(b.read(rank, turn, 8))
}

// noteDirect tells the observer of a step with each other rank.
func (b *board) noteDirect(a Action, block func(peer int) datatype.Buffer) {
	for distance := 1; distance < b.size && b.observed; distance++ {
		peer := b.after(distance)
		bytes, _ := block(peer).Contiguous()
		b.team.observe(Event{Action: a, Peer: b.ranks[peer], Shared: true, ByKernel: true,
			Bytes: len(bytes), Count: len(bytes), Data: datatype.OfBytes(bytes)}, b.stamp, b.team.callTag())
	}
}
