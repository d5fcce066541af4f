package cuda

import "testing"

// Without the loader's word every buffer would cost a search for the driver. That the word changes
// with a load is for tests/gpu, whose programs all load the driver after they have sent messages.
func TestTheLoadersWordIsFound(t *testing.T) {
	var loader Loader
	if loads := loader.Loads(); loads == nil || *loads < 3 {
		t.Errorf("no count of the program, the C library and the loader at %p", loads)
	}
	if loader.Loaded() != nil {
		t.Error("a driver was found in a process that has not loaded one")
	}
}
