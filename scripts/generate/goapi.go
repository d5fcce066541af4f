package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"mpigo/capi/spec"
)

// Each of these packages under runtime/ shows a part of its namesake under internal/, with the same comments.
// Its api.txt lists that part. A line holds names of the package, or after "Type:" methods of a type.
// A call on one of a process's objects passes through the process's gate, unless its line says "(unlocked):".
// One whose line says "(collective):" is also refused while another goroutine is in such a call on that object.
// A type whose line says "(alias):" is the internal one itself.
var publicPackages = []string{"mpierr", "datatype", "reduce", "mpi", "rma", "file"}

// An entry is one name of an api.txt.
type entry struct {
	receiver, name              string
	unlocked, collective, alias bool
}

// A source is an internal package.
type source struct {
	name    string
	entries []entry
	funcs   map[string]*ast.FuncDecl // by "Type.Name", or ".Name"
	types   map[string]*ast.TypeSpec // each with its comment
	values  []*ast.GenDecl
}

func goAPI(files tree, _ []spec.Chapter) error {
	sources := map[string]*source{}
	for _, name := range publicPackages {
		s := &source{name: name, funcs: map[string]*ast.FuncDecl{}, types: map[string]*ast.TypeSpec{}}
		if err := s.read(); err != nil {
			return err
		}
		sources[name] = s
		f := facade{sources: sources, own: s, conversions: map[string]string{}}
		text, err := f.write()
		if err != nil {
			return fmt.Errorf("runtime/%s/api.txt: %w", name, err)
		}
		files["runtime/"+name+"/api.gen.go"] = text
	}
	return nil
}

func (s *source) read() error {
	list, err := os.ReadFile("runtime/" + s.name + "/api.txt")
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(list)) {
		s.entries = append(s.entries, entriesIn(line)...)
	}
	paths, _ := filepath.Glob("internal/" + s.name + "/*.go")
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			s.add(declaration)
		}
	}
	return nil
}

func entriesIn(line string) (entries []entry) {
	line, _, _ = strings.Cut(line, "#")
	head, names, found := strings.Cut(line, ":")
	if !found {
		head, names = "", line
	}
	receiver, manner, _ := strings.Cut(head, "(")
	for name := range strings.FieldsSeq(names) {
		entries = append(entries, entry{strings.TrimSpace(receiver), name, manner == "unlocked)", manner == "collective)", manner == "alias)"})
	}
	return entries
}

func (s *source) add(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		receiver := ""
		if d.Recv != nil {
			receiver = typeName(d.Recv.List[0].Type)
		}
		s.funcs[receiver+"."+d.Name.Name] = d
	case *ast.GenDecl:
		if d.Tok == token.CONST || d.Tok == token.VAR {
			s.values = append(s.values, d)
		}
		for _, spec := range d.Specs {
			if t, ok := spec.(*ast.TypeSpec); ok {
				t.Doc = d.Doc
				s.types[t.Name.Name] = t
			}
		}
	}
}

func (s *source) lists(name string) bool {
	for _, e := range s.entries {
		if e.receiver == "" && e.name == name {
			return true
		}
	}
	return false
}

// typeName returns the name of a type, or of the one that it points to, without its package.
func typeName(t ast.Expr) string {
	switch t := t.(type) {
	case *ast.StarExpr:
		return typeName(t.X)
	case *ast.SelectorExpr:
		return t.Sel.Name
	case *ast.Ident:
		return t.Name
	}
	return ""
}
