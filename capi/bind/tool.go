package bind

import (
	"slices"
	"sync"
	"sync/atomic"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
	"mpigo/pmpi/mpit"
)

// toolState is the C side of the tool interface.
type toolState struct {
	*mpit.Interface

	mu      sync.Mutex // held for each call; the gate comes first
	objects table[toolObject]
	handles map[any]word               // of each object's value
	event   atomic.Pointer[mpit.Event] // the one whose callback is running
}

// A toolObject lets one table hold every kind of the interface's handles, which all ABIs make pointers.
type toolObject struct{ value any }

var _ = onOpen(func(l *Library) {
	t := &l.tools
	t.Interface, t.handles = mpit.New(l.process), map[any]word{}
	t.objects.open(l, toolKind, nil, mpierr.ToolInvalidHandle, "object of the tool interface")
	t.objects.handles = nil
})

// asToolCall adds what all calls of the interface have in common: its lock, its lifetime and its own codes.
func asToolCall(p procedure) func(*Library, *host.Args) error {
	initializes := p.name == "MPI_T_init_thread"
	return func(l *Library, a *host.Args) error {
		if l.process.Threaded() {
			l.process.Enter()
			defer l.process.Leave()
		}
		l.tools.mu.Lock()
		defer l.tools.mu.Unlock()
		if !initializes && !l.tools.Initialized() {
			return mpierr.ToolNotInitialized.New("call MPI_T_init_thread first")
		}
		err := l.runDecoder(p.call, a)
		if _, interrupted := err.(interruption); interrupted && mpierr.ClassOf(err) < mpierr.ToolCannotInit {
			return mpierr.ToolInvalid.New("%v", err)
		}
		return err
	}
}

func (l *Library) newToolObject(value any) int {
	handle := l.tools.objects.handle(&toolObject{value})
	l.tools.handles[value] = handle
	return int(handle)
}

func findToolObject[T any](l *Library, handle int) (value *T) {
	if object := l.tools.objects.find(word(handle)); object != nil {
		value, _ = object.value.(*T)
	}
	return value
}

func toolObjectAt[T any](l *Library, handle int) *T {
	value := findToolObject[T](l, handle)
	if value == nil {
		refuse(mpierr.ToolInvalidHandle, "%#x is not a live handle of the kind that this call takes", handle)
	}
	return value
}

// freeToolObject returns the null handle.
func freeToolObject[T any](l *Library, handle int) int {
	delete(l.tools.handles, toolObjectAt[T](l, handle))
	return int(l.tools.objects.release(word(handle)))
}

func (l *Library) enumHandle(e *mpit.Enum) int {
	if handle, known := l.tools.handles[e]; known || e == nil {
		return int(handle)
	}
	return l.newToolObject(e)
}

func enumItem(e *mpit.Enum, index int) string {
	if index < 0 || index >= len(e.Items) {
		refuse(mpierr.ToolInvalidIndex, "%s has the items 0 to %d, not %d", e.Name, len(e.Items)-1, index)
	}
	return e.Items[index]
}

func (l *Library) category(index int) *mpit.Category {
	return orRefuse(mpit.At(l.tools.Categories, index))
}

// boundComm returns the communicator that object points to, or nil if it is NULL or the item needs none.
func (l *Library) boundComm(d *mpit.Description, object word) *mpi.Comm {
	if !d.OfComm || object == 0 {
		return nil
	}
	return l.comms.object(load(object, l.comms.width))
}

// returnString follows the standard's Convention for Returning Strings. The length is that of
// the whole string with its NUL, however much of it fitted.
func returnString(buffer, length word, s string) {
	if length == 0 {
		return
	}
	if buffer != 0 {
		storeString(buffer, int(*at[int32](length)), s)
	}
	store(length, 4, word(len(s)+1))
}

func returnBytes(buffer word, b []byte) { copy(sliceAt[byte](nonNull(buffer, "buffer"), len(b)), b) }

// describeItem returns the strings, and gives the verbosity and the binding as the standard ABI numbers them.
func describeItem(d *mpit.Description, name, nameLength, help, helpLength word) (verbosity, binding int) {
	const noObject, communicator = 1, 2
	returnString(name, nameLength, d.Name)
	returnString(help, helpLength, d.Help)
	binding = noObject
	if d.OfComm {
		binding = communicator
	}
	return abi.Verbosities.Constants[d.Verbosity-1].Values[abi.Standard], binding
}

var toolTypeNames = [mpit.Types]string{mpit.Int: "MPI_INT", mpit.Unsigned: "MPI_UNSIGNED_LONG_LONG", mpit.Count: "MPI_COUNT", mpit.Chars: "MPI_CHAR"}

// returnType leaves the table of datatypes alone, which belongs to the gate.
func (l *Library) returnType(address word, t mpit.Type) {
	if address != 0 {
		handles := abi.Datatypes.Handles
		i := slices.IndexFunc(handles, func(h abi.Handle) bool { return h.Name == toolTypeNames[t] })
		store(address, l.datatypes.width, l.predefined(handles[i]))
	}
}
