package main

import (
	"fmt"
	"slices"
	"strings"

	"mpigo/capi/spec"
)

// fortranEntries writes the C functions that Fortran calls, with the helpers of capi/fortran/entries/entries.h.
func fortranEntries(bindings []binding) []byte {
	var t text
	t.line("// %s\n\n#include \"entries.h\"", notice)
	for _, b := range bindings {
		t.line("\n%s %s(%s);", b.cResult(), b.Name, cList(slices.Repeat([]string{"word"}, len(b.Params))))
		body := "f_" + strings.TrimPrefix(b.Name, b.Prefix())
		b.entry(&t, body, !b.legacy)
		if b.Has(spec.Extension) {
			t.line("EXTENSION(%s, %s, %s);", body, strings.ToLower(b.name), strings.ToUpper(b.name))
			continue
		}
		if b.legacy {
			t.line("LEGACY(%s, %s, %s);", body, strings.ToLower(b.name), strings.ToUpper(b.name))
			if b.named("baseptr") >= 0 {
				t.line("LEGACY(%s, %s_cptr, %s_CPTR);", body, strings.ToLower(b.name), strings.ToUpper(b.name))
			}
		}
		if !b.modern {
			continue
		}
		if b.hasBuffers() {
			body = b.descriptorEntry(&t, body)
		} else if b.legacy && b.named("buffer_addr") >= 0 {
			body += "_f08"
			b.entry(&t, body, true)
		}
		specific := strings.ToLower(b.specific())
		t.line("MODERN(%s, %s);", body, specific)
		if b.twin { // as MPICH 4 names it
			t.line("MODERN(%s, %s_large);", body, strings.Replace(specific, "_c_f08", "_f08", 1))
		}
	}
	return t.Bytes()
}

func cList(items []string) string {
	if len(items) == 0 {
		return "void"
	}
	return strings.Join(items, ", ")
}

func (b binding) cResult() string {
	if b.ResultType() == "double" {
		return "double"
	}
	return "word"
}

// words returns the names of an entry's arguments, and their declarations.
func (b binding) words() (names []string, declarations string) {
	var lengths, declared []string
	for i, p := range b.Params {
		if !b.visible(p) {
			continue
		}
		names = append(names, fmt.Sprintf("a%d", i))
		if isText(p) {
			lengths = append(lengths, fmt.Sprintf("length%d", i))
		}
	}
	if b.hasError() {
		names = append(names, "ierror")
	}
	names = append(names, lengths...)
	for _, name := range names {
		declared = append(declared, "word "+name)
	}
	return names, cList(declared)
}

// entry writes a function that takes buffers by address.
func (b binding) entry(t *text, name string, modern bool) {
	c := &conversion{binding: b, forModule: modern}
	var args []string
	for i, p := range b.Params {
		args = append(args, c.argument(i, p))
	}
	call := fmt.Sprintf("%s(%s)", b.Name, strings.Join(args, ", "))

	_, declarations := b.words()
	result := "void"
	if b.Returns != nil {
		result = b.cResult()
	}
	t.line("static %s %s(%s) {", result, name, declarations)
	if !b.Has(spec.Native) { // those convert nothing, and must not start the runtime
		t.line("    prepare();")
	}
	if strings.Contains(call+strings.Join(c.before, ""), "&scratch") {
		c.before = slices.Insert(c.before, 0, "struct scratch scratch", "open_scratch(&scratch)")
		c.after = append(c.after, "close_scratch(&scratch)")
	}
	if b.Returns != nil {
		call = "return " + call
	} else if b.hasError() {
		call = "store_error(ierror, " + call + ")"
	}
	for _, statement := range slices.Concat(c.before, []string{call}, c.after) {
		t.line("    %s;", statement)
	}
	t.line("}")
}

// descriptorEntry writes the function that takes buffers as descriptors and calls body, and returns its name.
func (b binding) descriptorEntry(t *text, body string) string {
	names, declarations := b.words()
	var buffers, plain []string
	addresses := slices.Clone(names)
	for i, p := range b.Params {
		if isBuffer(p) {
			plain = append(plain, "is_plain("+names[i]+")")
			addresses[i] = "WIDE(" + names[i] + ")"
			buffers = append(buffers, fmt.Sprintf("{%d, %s, %d, %d}", i, b.bufferUse(), bit(p.Direction != spec.In), bit(b.takesSectionType(i))))
		}
	}
	t.line("static void %s_ts(%s) {", body, declarations)
	t.line("    static const struct buffers plan = {%q, (void (*)(void))%s, %d, %d, {%s}};",
		b.Name, body, slices.Index(names, "ierror"), bit(b.Large), strings.Join(buffers, ", "))
	t.line("    prepare_descriptors();")
	t.line("    if (%s) %s(%s);", strings.Join(plain, " && "), body, strings.Join(addresses, ", "))
	t.line("    else resolve_descriptors(&plan, (word[MOST_ARGUMENTS]){%s});\n}", strings.Join(names, ", "))
	return body + "_ts"
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (b binding) bufferUse() string {
	switch {
	case b.is("Get_address", "Free_mem", "Win_detach", "Fetch_and_op", "Compare_and_swap") || b.ends("_end"):
		return "BY_ADDRESS"
	case !b.outlives():
		return "AT_ONCE"
	case !b.returnsRequest() || b.partitioned() || b.ofKind("win") >= 0:
		return "IN_PIECES"
	case b.ends("_init"):
		return "ON_START"
	}
	return "ON_REQUEST"
}

// takesSectionType reports whether a buffer is just what the count and datatype after it say, in a
// call that outlives a copy. Collectives repeat them for each rank, or reduce by them.
func (b binding) takesSectionType(i int) bool {
	collective := b.ofKind("comm") >= 0 && b.ofKind("tag") < 0 && !b.is("Ibcast", "Bcast_init")
	return b.outlives() && !collective && i+2 < len(b.Params) && b.Params[i+1].Kind.Name == "count" && b.Params[i+2].Kind.Name == "datatype"
}
