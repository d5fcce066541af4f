package host

import (
	"sync"
	"unsafe"
)

// python holds the functions of CPython that tell which line a thread is at, or nil if the process has none.
var python = sync.OnceValue(func() map[string]uintptr {
	functions := map[string]uintptr{}
	for _, name := range []string{"Py_IsInitialized", "PyGILState_GetThisThreadState", "PyGILState_Ensure", "PyGILState_Release",
		"PyEval_GetFrame", "PyFrame_GetLineNumber", "PyFrame_GetCode", "PyObject_GetAttrString", "PyUnicode_AsUTF8", "Py_DecRef",
		"PyErr_Occurred", "PyErr_Clear"} {
		functions[name] = Lookup("libpython3.so", name)
		if functions[name] == 0 {
			return nil
		}
	}
	return functions
})

// HasPython reports whether the process has CPython.
func HasPython() bool { return python() != nil }

var filenameAttribute = cString("co_filename")

// PythonLine returns the line of Python that this thread is running, or 0. It takes the interpreter's
// lock, whose holder may be waiting for the gate; so it must be called outside that.
func PythonLine() (file string, line int) {
	functions := python()
	call := func(name string, args ...uintptr) uintptr { return Invoke(functions[name], args...) }
	if functions == nil || int32(call("Py_IsInitialized")) == 0 || call("PyGILState_GetThisThreadState") == 0 {
		return "", 0
	}
	defer call("PyGILState_Release", call("PyGILState_Ensure"))
	if call("PyErr_Occurred") != 0 {
		return "", 0
	}
	defer call("PyErr_Clear")
	frame := call("PyEval_GetFrame")
	if frame == 0 {
		return "", 0
	}
	code := call("PyFrame_GetCode", frame)
	defer call("Py_DecRef", code)
	name := call("PyObject_GetAttrString", code, uintptr(unsafe.Pointer(filenameAttribute)))
	if name == 0 {
		return "", 0
	}
	defer call("Py_DecRef", name)
	return goString(call("PyUnicode_AsUTF8", name)), int(int32(call("PyFrame_GetLineNumber", frame)))
}
