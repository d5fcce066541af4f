package main

import (
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"mpigo/capi/spec"
)

// imports are the packages that an entry's Go code may use. Some go by other names, because
// the standard has parameters called datatype, info and file.
var imports = [][2]string{
	{"unsafe", "unsafe"}, {"coll", "mpigo/internal/coll"}, {"abi", "mpigo/capi/abi"}, {"host", "mpigo/capi/host"},
	{"dt", "mpigo/internal/datatype"}, {"files", "mpigo/internal/file"}, {"infos", "mpigo/runtime/info"},
	{"mpi", "mpigo/internal/mpi"}, {"mpierr", "mpigo/internal/mpierr"}, {"reduce", "mpigo/internal/reduce"},
	{"rma", "mpigo/internal/rma"}, {"tool", "mpigo/internal/tool"}, {"mpit", "mpigo/pmpi/mpit"},
}

// decoders writes, for each procedure, the Go function that decodes its arguments, runs the
// entry's code and stores the outputs.
func decoders(files tree, chapters []spec.Chapter) error {
	for _, chapter := range chapters {
		var list, functions text
		for _, p := range chapter.Procedures {
			if !p.Has(spec.Native) {
				list.line("{name: %q, call: %s%s},", p.Name, decoderName(p), traits(p))
				decoder(&functions, p)
			}
		}
		if list.Len() == 0 {
			continue
		}
		var t text
		t.line("// %s\n\npackage bind\n\nimport (", notice)
		for _, i := range imports {
			if regexp.MustCompile(`\b` + i[0] + `\.[A-Z]`).Match(functions.Bytes()) {
				t.line("%s %q", i[0], i[1])
			}
		}
		t.line(")\n\nvar _ = register([]procedure{\n%s})\n%s", &list, &functions)
		source, err := format.Source(t.Bytes())
		if err != nil {
			return fmt.Errorf("the Go code in %s.api: %w", chapter.Name, err)
		}
		files["capi/bind/"+chapter.Name+".gen.go"] = source
	}
	return nil
}

func decoderName(p *spec.Procedure) string {
	name := "call"
	for word := range strings.SplitSeq(strings.TrimPrefix(p.Name, "MPI_"), "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// traits says when a procedure may be called and which argument its errors are raised on.
func traits(p *spec.Procedure) (fields string) {
	if p.Has(spec.Anytime) || p.Has(spec.Tool) {
		fields += ", anytime: true"
	}
	if p.Returns != nil {
		fields += ", returnsValue: true"
	}
	if p.Has(spec.Tool) {
		return fields + ", returnsErrors: true"
	}
	for i, param := range p.Params {
		if slices.Contains([]string{"comm", "win", "file", "session"}, param.Kind.Name) && param.Direction != spec.Out {
			return fields + fmt.Sprintf(", owner: owner{%sKind, %d, %t}", param.Kind.Name, i, param.Direction != spec.In)
		}
	}
	// A constructor with no parent object raises its errors on the handler that it is given.
	if i := slices.IndexFunc(p.Params, func(p spec.Param) bool { return p.Kind.Name == "errhandler" && p.Direction == spec.In }); i >= 0 {
		fields += fmt.Sprintf(", owner: owner{errhandlerKind, %d, false}", i)
	}
	return fields
}

// mayEndEpoch is true of every call on a window but the operations and the flushes.
func mayEndEpoch(p *spec.Procedure) bool {
	onWindow := slices.ContainsFunc(p.Params, func(p spec.Param) bool { return p.Kind.Name == "win" })
	operation := slices.ContainsFunc(p.Params, func(p spec.Param) bool { return p.Name == "target_rank" })
	return onWindow && !operation && !strings.HasPrefix(p.Name, "MPI_Win_flush") && !p.Has(spec.Anytime)
}

// An argument is a parameter of one procedure, as the Go code sees it.
type argument struct {
	spec.Param
	large    bool
	word     string
	variable string
}

func decoder(t *text, p *spec.Procedure) {
	code := strings.Join(p.Code, "\n")
	var args []argument
	mentions := code
	for i, param := range p.Params {
		a := argument{param, p.Large, fmt.Sprintf("a[%d]", i), param.Name}
		if token.IsKeyword(a.Name) || types.Universe.Lookup(a.Name) != nil || a.Name == "buffer" {
			a.variable += "_"
		}
		args = append(args, a)
		if !a.Raw {
			mentions += " " + a.Length
		}
	}
	uses := func(name string) bool { return regexp.MustCompile(`(^|[^.\w])` + name + `\b`).MatchString(mentions) }

	t.line("\nfunc %s(l *Library, a *host.Args) (err error) {", decoderName(p))
	if uses("large") {
		t.line("const large = %t", p.Large)
	}
	// The communicator comes first: array lengths depend on it, and its error is the one to report.
	for _, a := range slices.SortedStableFunc(slices.Values(args), func(a, b argument) int { return a.stage() - b.stage() }) {
		a.decode(t, uses(a.variable))
	}
	returns := p.Returns
	if returns != nil && returns.Form == spec.Handle {
		returns = &spec.Kind{Form: spec.Pointer, Go: "word"} // it is converted, not handed out
	}
	if returns != nil {
		t.line("var result %s", returns.Go)
	}
	if mayEndEpoch(p) { // this alone invalidates C's cache of targets
		t.line("host.ForgetTargets()")
	}
	t.line("%s", code)
	var onSuccess text
	for _, a := range args {
		if a.Direction == spec.Out && !a.Array && (a.Kind.Form == spec.Handle || a.Kind.Form == spec.Status) {
			a.store(t)
		} else {
			a.store(&onSuccess)
		}
	}
	if returns != nil {
		onSuccess.line("a.Return(%s)", argument{Param: spec.Param{Kind: returns}}.encode("result"))
	}
	if onSuccess.Len() > 0 {
		t.line("if err == nil {\n%s}", &onSuccess)
	}
	t.line("return err\n}")
}
