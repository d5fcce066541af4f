package api

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"mpigo/tests/job"
)

var public = strings.Fields("mpi file rma datatype reduce info mpierr")

// TestPromisedGo records every exported name of the public packages.
func TestPromisedGo(t *testing.T) {
	list := job.Command{Args: []string{"go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "./runtime/..."}, Dir: job.Path(".")}
	exports := map[string]string{}
	for line := range strings.Lines(list.Succeed(t).Stdout) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = export
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var s surface
	for _, name := range public {
		pkg, err := compiled.Import("mpigo/runtime/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(member); object.Exported() {
				s.addObject(name+"."+member, object)
			}
		}
	}
	compareWithRecord(t, "go.txt", s.lines)
}

type surface struct{ lines []string }

func (s *surface) addObject(name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		s.add(name, "const %s = %v", describe(object.Type()), object.Val().ExactString())
	case *types.Func:
		s.add(name, "%s", describe(object.Type()))
	case *types.Var:
		s.add(name, "var %s", describe(object.Type()))
	case *types.TypeName:
		if fields, ok := object.Type().Underlying().(*types.Struct); ok {
			s.add(name, "type struct")
			for field := range fields.Fields() {
				if field.Name() != "Handled" {
					s.addMember(name, field)
				}
			}
		} else {
			s.add(name, "type %s", describe(object.Type().Underlying()))
		}
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok {
			for method := range named.Methods() {
				s.addMember(name, method)
			}
		}
	}
}

func (s *surface) addMember(owner string, member types.Object) {
	if member.Exported() {
		s.addObject(owner+"."+member.Name(), member)
	}
}

var ourType = regexp.MustCompile(`mpigo/(?:\w+/)*((\w+)\.(\w+))`)

func (s *surface) add(name, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.lines = append(s.lines, name+" "+ourType.ReplaceAllString(text, "$1"))
}

// describe leaves out the names of parameters, which may change.
func describe(t types.Type) string {
	f, ok := t.(*types.Signature)
	if !ok {
		return t.String()
	}
	list := func(tuple *types.Tuple) string {
		var all []string
		for v := range tuple.Variables() {
			all = append(all, describe(v.Type()))
		}
		return "(" + strings.Join(all, ", ") + ")"
	}
	text := "func"
	for param := range f.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%v %v]", param, param.Constraint())
	}
	text += list(f.Params())
	if f.Variadic() {
		text += " variadic"
	}
	if f.Results().Len() > 0 {
		text += " " + list(f.Results())
	}
	return text
}
