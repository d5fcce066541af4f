package main

import (
	"fmt"
	"slices"

	"mpigo/capi/spec"
)

func (a argument) stage() int {
	switch {
	case a.Kind.Name == "comm" && a.Direction != spec.Out:
		return 0
	case !a.Array:
		return 1
	}
	return 2
}

// width returns the expression for the bytes that a value takes in memory.
func (a argument) width() string {
	switch {
	case a.Kind.Form == spec.Handle:
		return "l." + a.Kind.Via + ".width"
	case a.Kind.CType(a.large) == "int":
		return "4"
	}
	return "8"
}

// value returns the expression that turns a machine word into the kind's Go type.
func (a argument) value(word string) string {
	switch k := a.Kind; k.Form {
	case spec.Number:
		if a.width() == "4" {
			return fmt.Sprintf("int(int32(%s))", word)
		}
		return fmt.Sprintf("int(%s)", word)
	case spec.Logical:
		return fmt.Sprintf("int32(%s) != 0", word)
	case spec.Choice:
		if k.Name == "rank" || k.Name == "tag" {
			return fmt.Sprintf("l.rankOrTag(abi.%s, %s)", k.Via, word)
		}
		if k.Go == "int" {
			return fmt.Sprintf("l.choice(abi.%s, %s)", k.Via, word)
		}
		return fmt.Sprintf("%s(l.choice(abi.%s, %s))", k.Go, k.Via, word)
	case spec.Handle:
		method := "object"
		if a.Optional && (k.Name == "datatype" || k.Name == "op") {
			method = "find"
		} else if a.Optional {
			method = "optional"
		}
		return fmt.Sprintf("l.%s.%s(%s)", k.Via, method, word)
	case spec.Buffer:
		return fmt.Sprintf("l.address(%s)", word)
	case spec.String:
		return fmt.Sprintf("loadString(nonNull(%s, %q))", word, a.Name)
	case spec.Status:
		return fmt.Sprintf("l.loadStatus(%s)", word)
	}
	return word
}

// encode returns the expression that turns a Go value into a machine word.
func (a argument) encode(value string) string {
	switch k := a.Kind; k.Form {
	case spec.Number:
		if a.width() == "4" {
			return fmt.Sprintf("narrow(%s)", value)
		}
		return fmt.Sprintf("word(%s)", value)
	case spec.Logical:
		return fmt.Sprintf("truth(%s)", value)
	case spec.Choice:
		return fmt.Sprintf("l.choiceWord(abi.%s, int(%s))", k.Via, value)
	case spec.Handle:
		return fmt.Sprintf("l.%s.handle(%s)", k.Via, value)
	}
	return value
}

// mostlyPredefined are the kinds of handle whose lookup begins in line.
var mostlyPredefined = []string{"comm", "datatype", "op"}

// decode declares the argument's variable. An input that the code does not use is still checked.
func (a argument) decode(t *text, used bool) {
	declare := a.variable + " :="
	if !used && (a.Direction == spec.In || a.Direction == spec.Freed) {
		declare = "_ ="
	}
	switch form := a.Kind.Form; {
	case a.Raw:
		if used {
			t.line("%s := %s", a.variable, a.word)
		}
	case a.Array && a.Direction == spec.Out:
		t.line("%sRoom := checkArray(%s, %q, %s)", a.Name, a.word, a.Name, a.Length)
		t.line("var %s []%s", a.variable, a.Kind.Go)
	case a.Array:
		a.decodeArray(t)
	case a.Direction == spec.In && !used && slices.Contains(mostlyPredefined, a.Kind.Name):
		t.line("if l.%s.findPredefined(%s) == nil {\n%s\n}", a.Kind.Via, a.word, a.value(a.word))
	case a.Direction == spec.In && used && slices.Contains(mostlyPredefined, a.Kind.Name):
		t.line("%s l.%s.findPredefined(%s)", declare, a.Kind.Via, a.word)
		t.line("if %s == nil {\n%[1]s = %s\n}", a.variable, a.value(a.word))
	case a.Direction == spec.In || form == spec.Buffer || form == spec.Status && a.Direction == spec.InOut:
		t.line("%s %s", declare, a.value(a.word))
	case a.Direction == spec.Out:
		if !a.Optional {
			t.line("%s", a.checkOutput())
		}
		t.line("var %s %s", a.variable, a.Kind.Go)
	default:
		t.line("%sWord := load(nonNull(%s, %q), %s)", a.Name, a.word, a.Name, a.width())
		t.line("%s %s", declare, a.value(a.Name+"Word"))
	}
}

// decodeArray writes the loop out, so that a short array stays on the stack unless the code keeps it.
func (a argument) decodeArray(t *text) {
	t.line("%s := resize(make([]%s, shortArray), checkInput(%s, %q, %s, %s))", a.variable, a.Kind.Go, a.word, a.Name, a.Length, a.width())
	t.line("for i := range %s {", a.variable)
	t.line("%s[i] = %s\n}", a.variable, a.value(fmt.Sprintf("load(%s+word(i*%s), %[2]s)", a.word, a.width())))
}

func (a argument) checkOutput() string {
	if a.Kind.Form == spec.Status {
		return fmt.Sprintf("l.checkStatus(%s)", a.word)
	}
	return fmt.Sprintf("nonNull(%s, %q)", a.word, a.Name)
}

// store writes an output back to the caller.
func (a argument) store(t *text) {
	switch form := a.Kind.Form; {
	case a.Raw || a.Direction == spec.In || form == spec.Buffer || form == spec.Handle && a.Direction == spec.InOut:
	case a.Direction == spec.Freed:
		t.line("store(%s, %s, l.%s.release(%sWord))", a.word, a.width(), a.Kind.Via, a.Name)
	case a.Array:
		room := a.Name + "Room"
		if a.Direction == spec.InOut {
			room = "len(" + a.variable + ")"
		}
		t.line("storeArray(%s, %s, %s, %s, func(v %s) word { return %s })", a.word, room, a.width(), a.variable, a.Kind.Go, a.encode("v"))
	case form == spec.Status:
		t.line("l.storeStatus(%s, %s)", a.word, a.variable)
	case a.Optional:
		t.line("if %s != 0 {\nstore(%[1]s, %s, %s)\n}", a.word, a.width(), a.encode(a.variable))
	default:
		t.line("store(%s, %s, %s)", a.word, a.width(), a.encode(a.variable))
	}
}
