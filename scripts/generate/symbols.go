package main

import (
	"fmt"
	"strings"

	"mpigo/capi/spec"
)

// symbols writes each procedure's strong PMPI_ definition and weak MPI_ alias. They take machine
// words, whatever the caller's ABI, and pass them on unread.
func symbols(files tree, chapters []spec.Chapter) error {
	for _, chapter := range chapters {
		var t text
		t.line("// %s\n\n#include \"native.h\"", notice)
		for _, p := range chapter.Procedures {
			symbol(&t, p)
		}
		files["capi/symbols/"+chapter.Name+".gen.c"] = t.Bytes()
	}
	return nil
}

func symbol(t *text, p *spec.Procedure) {
	var params, args []string
	for i := range p.Params {
		params, args = append(params, fmt.Sprintf("word a%d", i)), append(args, fmt.Sprintf("a%d", i))
	}
	if params == nil {
		params = []string{"void"}
	}
	result := "word"
	if p.ResultType() == "double" {
		result = "double"
	}
	short, arguments := strings.TrimPrefix(p.Name, "MPI_"), strings.Join(args, ", ")
	t.line("\n%s P%s(%s) {", result, p.Name, strings.Join(params, ", "))
	if p.Has(spec.Native) {
		t.line("    return native_%s(%s);", short, arguments)
	} else {
		if p.Has(spec.Shortcut) {
			t.line("    if (short_%s(%s)) return 0;", short, arguments)
		}
		t.line("    static struct mpigo_procedure procedure = {%q, 0};", p.Name)
		t.line("    struct mpigo_call call;")
		for i, arg := range args {
			t.line("    call.args[%d] = %s;", i, arg)
		}
		t.line("    return mpigo_cross(&call, &procedure, __builtin_return_address(0));")
	}
	t.line("}\nWEAK_ALIAS(%s);", p.Name)
}
