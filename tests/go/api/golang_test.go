package api

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mpigo/tests/job"
)

var public = strings.Fields("mpi file rma datatype reduce info mpierr")

// TestPromisedGo records every exported name of the public packages, but for those whose comment has
// a line that starts with "Internal:", and those whose declaration mentions a type that is not promised.
func TestPromisedGo(t *testing.T) {
	list := job.Command{Args: []string{"go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "./runtime/file", "./runtime/rma"}, Dir: job.Path(".")}
	exports := map[string]string{}
	for line := range strings.Lines(list.Succeed(t).Stdout) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = export
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	s := surface{internal: map[string]bool{}}
	for _, name := range public {
		s.findMarks(t, name)
	}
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

type surface struct {
	internal map[string]bool // by package.Name or package.Type.Name
	lines    []string
}

func (s *surface) findMarks(t *testing.T, pkg string) {
	mark := func(name string, comments ...*ast.CommentGroup) {
		for _, comment := range comments {
			if strings.Contains("\n"+comment.Text(), "\nInternal:") {
				s.internal[pkg+"."+name] = true
			}
		}
	}
	sources, _ := filepath.Glob(job.Path("runtime/" + pkg + "/*.go"))
	for _, source := range sources {
		tree, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range tree.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				mark(receiverOf(d)+d.Name.Name, d.Doc)
			case *ast.GenDecl:
				markSpecs(d, mark)
			}
		}
	}
}

func receiverOf(f *ast.FuncDecl) string {
	if f.Recv == nil {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
	return name + "."
}

func markSpecs(d *ast.GenDecl, mark func(string, ...*ast.CommentGroup)) {
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				mark(name.Name, d.Doc, spec.Doc)
			}
		case *ast.TypeSpec:
			mark(spec.Name.Name, d.Doc, spec.Doc)
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						mark(spec.Name.Name+"."+name.Name, field.Doc)
					}
				}
			}
		}
	}
}

func (s *surface) addObject(name string, object types.Object) {
	if s.internal[name] {
		return
	}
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
				s.addMember(name, field)
			}
		} else {
			s.add(name, "type %s", describe(object.Type().Underlying()))
		}
		if named, ok := object.Type().(*types.Named); ok {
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
	for _, mention := range ourType.FindAllStringSubmatch(text, -1) {
		if s.internal[mention[1]] || !slices.Contains(public, mention[2]) || !token.IsExported(mention[3]) {
			return
		}
	}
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
	if text += list(f.Params()); f.Variadic() {
		text += " variadic"
	}
	if f.Results().Len() > 0 {
		text += " " + list(f.Results())
	}
	return text
}
