package procfs

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestAChildWithAnAwkwardName(t *testing.T) {
	link := filepath.Join(t.TempDir(), "a) Z 1 (b")
	if err := os.Symlink("/bin/sh", link); err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), link, "-c", "read line")
	input, _ := child.StdinPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	p := Read(child.Process.Pid)
	if p.Parent != os.Getpid() || !p.Alive() || !slices.Contains(PIDs(), p.PID) {
		t.Errorf("while it runs: %+v", p)
	}
	input.Close()
	child.Wait()
	if p.Alive() {
		t.Error("it is alive after its end")
	}
}
