package gpu

import (
	"sync"

	"mpigo/internal/tool"
)

var followDefaultStream = tool.Declare(tool.Setting{
	Name: "CUDA_AFTER_DEFAULT_STREAM", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerBasic,
	Help: "Copies of device buffers wait for earlier work on CUDA's default stream, as cudaMemcpy does. " +
		"With 0 they overlap it, and the program must synchronise before every call, even after cudaMemcpy or cudaMemset.",
})

// A queue is our own stream in one of the program's contexts.
type queue struct {
	driver  Driver
	context Context
	id      uint64
	stream  Stream

	mu     sync.Mutex
	events []Event // spare
}

// queueFor returns the queue that reaches an allocation, which it makes on first use.
func (d *Devices) queueFor(driver Driver, a *Allocation) (*queue, error) {
	if err := driver.Check(); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	context, id, err := d.contextOf(driver, a)
	if err != nil {
		return nil, err
	}
	if err := d.pool.pin(driver, context, d.settings); err != nil {
		return nil, err
	}
	if q := d.queues[id]; q != nil {
		return q, nil
	}
	stream, err := driver.NewStream(context, d.settings.Bool(followDefaultStream))
	if err != nil {
		return nil, err
	}
	if d.queues == nil {
		d.queues = map[uint64]*queue{}
	}
	d.queues[id] = &queue{driver: driver, context: context, id: id, stream: stream}
	return d.queues[id], nil
}

// contextOf returns the allocation's own context, or else its device's primary one.
func (d *Devices) contextOf(driver Driver, a *Allocation) (c Context, id uint64, err error) {
	if a.Context != 0 {
		id, err = driver.Identify(a.Context)
		return a.Context, id, err
	}
	if c, known := d.primaries[a.Device]; known {
		if id, err := driver.Identify(c); err == nil { // or the program has reset the device
			return c, id, nil
		}
	}
	c, err = driver.RetainPrimary(a.Device)
	if err != nil {
		return 0, 0, err
	}
	if d.primaries == nil {
		d.primaries = map[int]Context{}
	}
	d.primaries[a.Device] = c
	d.retained = append(d.retained, a.Device)
	id, err = driver.Identify(c)
	return c, id, err
}

// A Fence follows some copies, and tells when they are done. The zero Fence follows none.
type Fence struct {
	queue *queue
	event Event
}

func (q *queue) fence() Fence {
	event, err := q.takeEvent()
	must(err)
	must(q.driver.Record(q.context, event, q.stream))
	return Fence{q, event}
}

func (q *queue) takeEvent() (Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	last := len(q.events) - 1
	if last < 0 {
		return q.driver.NewEvent(q.context)
	}
	event := q.events[last]
	q.events = q.events[:last]
	return event, nil
}

// Poll reports whether the copies have ended, and if so, how.
func (f *Fence) Poll() (ended bool, err error) {
	if q := f.queue; q != nil {
		ended, err = q.driver.Reached(q.context, f.event)
		if !ended && err == nil {
			return false, nil
		}
		f.retire()
	}
	return true, err
}

// Wait returns when the copies are done.
func (f *Fence) Wait() {
	if q := f.queue; q != nil {
		err := q.driver.Await(q.context, f.event)
		f.retire()
		must(err)
	}
}

func (f *Fence) retire() {
	q := f.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.events = append(q.events, f.event)
	*f = Fence{}
}
