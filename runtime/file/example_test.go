package file_test

import (
	"fmt"
	"os"
	"path/filepath"

	"mpigo/runtime/file"
	"mpigo/runtime/mpi"
)

// Each rank writes one record, which any machine can read.
func ExampleWriteAll() {
	type sample struct {
		Station uint16
		Reading float32
	}
	folder, _ := os.MkdirTemp("", "samples")
	defer os.RemoveAll(folder)
	name := filepath.Join(folder, "samples")
	mpi.Main(func(world *mpi.Comm) error {
		f, err := file.Open(world, name, file.WriteOnly|file.Create, nil)
		if err != nil {
			return err
		}
		if err := file.SetViewOf[sample](f, 0, "external32"); err != nil {
			return err
		}
		if _, err := file.WriteAll(f, file.At(world.Rank()), []sample{{7, 1.5}}); err != nil {
			return err
		}
		return f.Close()
	})
	stored, _ := os.ReadFile(name)
	fmt.Printf("% x\n", stored)
	// Output: 00 07 3f c0 00 00
}
