package providertest

import (
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// reusedAddresses gives addresses new pages in each way that passes libc by, between fetches from and into them.
func reusedAddresses(j *Job) {
	const size = 1 << 20
	fetcher, ok := j.Ranks[0].Link(1).(provider.Fetcher)
	if !ok {
		return
	}
	for _, sharing := range []int{unix.MAP_PRIVATE, unix.MAP_SHARED} {
		for range 3 {
			memory, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, sharing|unix.MAP_ANONYMOUS)
			if err != nil {
				j.t.Fatal(err)
			}
			fetch(j, fetcher, memory[:size], memory[size:])
			fetch(j, fetcher, memory[100:size/2], memory[size+100:][:size/2-100])
			if sharing == unix.MAP_PRIVATE {
				unix.Madvise(memory[size/2:][:size], unix.MADV_DONTNEED)
			} else {
				unix.Madvise(memory[size/2:][:size], unix.MADV_REMOVE)
			}
			fetch(j, fetcher, memory[:size], memory[size:])
			unix.Munmap(memory)
		}
	}
	for range 6 {
		fetch(j, fetcher, make([]byte, size), make([]byte, size))
		debug.FreeOSMemory()
	}
}

// heldFrames has a sender stop polling as soon as its link lets it.
func heldFrames(j *Job) {
	sender, receiver := j.Ranks[0], j.Ranks[1]
	holder, ok := sender.Link(1).(provider.Holder)
	if !ok {
		return
	}
	for frames := 1; frames <= 16; frames *= 2 {
		for range frames {
			sender.Send(1, sender.Link(1).MaxFrame())
		}
		if holder.Hold() {
			sender.loans++
		}
		j.Until("the end of a hold", func() bool { return sender.loans == 0 })
		for deadline := time.Now().Add(limit); len(receiver.expected[0]) > 0; receiver.Poll() {
			if time.Now().After(deadline) {
				j.t.Fatalf("%d frames wait for their sender's next poll", len(receiver.expected[0]))
			}
		}
	}
}
