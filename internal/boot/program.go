package boot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// FindProgram returns the absolute path of a program that is to run in dir. A name without a
// slash is sought in the folders of path, and then in dir.
func FindProgram(name, dir, path string) (string, error) {
	folders, problem := []string{"."}, error(notFound(name+": no such program"))
	if !strings.Contains(name, "/") {
		folders = append(strings.FieldsFunc(path, func(r rune) bool { return r == ':' }), ".")
		problem = notFound(name + ": no such program in PATH or in " + dir)
	}
	for _, folder := range folders {
		candidate := name // joined by hand: cleaning "link/.." would change its meaning
		if folder != "." {
			candidate = folder + "/" + name
		}
		if !filepath.IsAbs(candidate) {
			candidate = dir + "/" + strings.TrimPrefix(candidate, "./")
		}
		if file, err := os.Stat(candidate); err != nil || name == "" {
			continue
		} else if !file.IsDir() && unix.Access(candidate, unix.X_OK) == nil {
			return candidate, nil
		}
		problem = fmt.Errorf("%s is not an executable file: %w", candidate, fs.ErrPermission)
	}
	return "", problem
}

// ShellQuote returns a text as one word of a shell's command line.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

type notFound string

func (e notFound) Error() string      { return string(e) }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }
