package mpi_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mpigo/internal/mpi/mpitest"
	"mpigo/runtime/file"
	"mpigo/runtime/mpi"
	"mpigo/runtime/mpierr"
)

type access func(f *file.File, at file.Position, values []int16) (int, error)

func waited(start func(*file.File, file.Position, []int16) (*mpi.Request, error)) access {
	return func(f *file.File, at file.Position, values []int16) (int, error) {
		r, err := start(f, at, values)
		if err != nil {
			return 0, err
		}
		status, err := r.Wait()
		return status.Bytes / 2, err
	}
}

func TestEachRankReadsTheSliceThatTheOtherWrote(t *testing.T) {
	for form, test := range []struct{ write, read access }{
		{file.Write[int16], file.Read[int16]},
		{file.WriteAll[int16], file.ReadAll[int16]},
		{waited(file.Iwrite[int16]), waited(file.Iread[int16])},
		{waited(file.IwriteAll[int16]), waited(file.IreadAll[int16])},
	} {
		name := filepath.Join(t.TempDir(), "values")
		run(t, mpitest.Job{Ranks: 2}, func(world *mpi.Comm) error {
			f, err := file.Open(world, name, file.ReadWrite|file.Create, nil)
			if err != nil {
				return err
			}
			rank, got := world.Rank(), make([]int16, 2)
			viewErr := file.SetViewOf[int16](f, 0, "external32")
			wrote, writeErr := test.write(f, file.At(2*rank), []int16{int16(rank), -7})
			syncErr := errors.Join(f.Sync(), world.Barrier(), f.Sync())
			read, readErr := test.read(f, file.At(2-2*rank), got)
			if wrote != 2 || read != 2 || !slices.Equal(got, []int16{int16(1 - rank), -7}) {
				err = fmt.Errorf("form %d wrote %d values and read %d: %v", form, wrote, read, got)
			}
			return errors.Join(err, viewErr, writeErr, syncErr, readErr, f.Close())
		})
	}
}

func TestASecondCloseDeletesNothing(t *testing.T) {
	name := filepath.Join(t.TempDir(), "temporary")
	run(t, mpitest.Job{Ranks: 1}, func(world *mpi.Comm) error {
		f := must(file.Open(world, name, file.ReadWrite|file.Create|file.DeleteOnClose, nil))
		err := errors.Join(f.Close(), os.WriteFile(name, nil, 0o600))
		_, late := file.Write(f, file.Shared(), []int{1})
		if again := f.Close(); !errors.Is(again, mpierr.File) || !errors.Is(late, mpierr.File) {
			return fmt.Errorf("closing again gave %v, and writing %v", again, late)
		}
		return errors.Join(err, os.Remove(name))
	})
}
