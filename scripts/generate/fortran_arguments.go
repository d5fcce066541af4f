package main

import (
	"fmt"
	"strings"

	"mpigo/capi/spec"
)

// A conversion gathers the statements around the C call in one Fortran entry point.
type conversion struct {
	binding
	forModule     bool // the entry serves mpi_f08 alone
	before, after []string
}

func (c *conversion) first(format string, args ...any) {
	c.before = append(c.before, fmt.Sprintf(format, args...))
}

func (c *conversion) then(format string, args ...any) {
	c.after = append(c.after, fmt.Sprintf(format, args...))
}

// value returns the expression for the integer at a position.
func (c *conversion) value(i int) string {
	if c.isWide(c.Params[i]) {
		return fmt.Sprintf("WIDE(a%d)", i)
	}
	return fmt.Sprintf("INTEGER(a%d)", i)
}

func handleType(p spec.Param) string { return "MPIGO_" + strings.ToUpper(p.Kind.Name) }

func (c *conversion) comm() string { return fmt.Sprintf("c_handle(MPIGO_COMM, a%d)", c.ofKind("comm")) }

// atRoot guards an expression that reads what only the root need pass.
func (c *conversion) atRoot(expression string) string {
	return fmt.Sprintf("is_root(%s, %s) ? %s : 0", c.comm(), c.value(c.named("root")), expression)
}

// argument returns what C is given for the parameter at a position.
func (c *conversion) argument(i int, p spec.Param) string {
	switch form := p.Kind.Form; {
	case !c.visible(p):
		return "0"
	case isBoolean(p):
	case form == spec.Handle:
		return c.handle(i, p)
	case isText(p):
		return c.text(i, p)
	case form == spec.Callback:
		return c.callback(i, p)
	case p.Kind.Name == "pointer":
		return c.pointer(i, p)
	case form == spec.Buffer && p.Name == "buffer" && c.ends("_attach", "_attach_buffer"):
		return fmt.Sprintf("c_attached_buffer(a%d)", i)
	case form == spec.Buffer:
		return fmt.Sprintf("c_buffer(a%d)", i)
	case form == spec.Status:
		return fmt.Sprintf("c_status(a%d)", i)
	case p.Name == "buffer_addr": // unused outside mpi_f08, where it may be of any size
		c.first("word v%d = 0", i)
		if c.forModule {
			c.then("store_detached_buffer(a%d, v%[1]d)", i)
		}
		return fmt.Sprintf("(word)&v%d", i)
	case form != spec.Literal && form != spec.Pointer:
		return c.integer(i, p)
	}
	return fmt.Sprintf("a%d", i)
}

func (c *conversion) integer(i int, p spec.Param) string {
	narrowed := c.Has(spec.Removed) && p.Kind.C != "int"
	switch {
	case p.Weights:
		return fmt.Sprintf("c_weights(a%d)", i)
	case p.Name == "array_of_errcodes":
		return fmt.Sprintf("c_errcodes(a%d)", i)
	case p.Kind.Name == "keyval" && p.Direction == spec.In:
		return fmt.Sprintf("c_keyval(a%d)", i)
	case narrowed && p.Array:
		return fmt.Sprintf("c_addresses(&scratch, a%d, %s)", i, c.length(p))
	case p.Direction == spec.In && !p.Array && p.Kind.Form == spec.Logical:
		return c.value(i) + " != 0"
	case p.Direction == spec.In && !p.Array:
		return c.value(i)
	case narrowed:
		c.first("word v%d = 0", i)
		c.then("INTEGER(a%d) = (int)v%[1]d", i)
		return fmt.Sprintf("(word)&v%d", i)
	case p.Name == "buflen" || p.Name == "pset_len": // C counts the NUL
		c.first("int v%d = INTEGER(a%[1]d) + (INTEGER(a%[1]d) > 0 && INTEGER(a%[1]d) < INT32_MAX)", i)
		c.then("INTEGER(a%d) = v%[1]d - (v%[1]d > 0)", i)
		return fmt.Sprintf("(word)&v%d", i)
	case p.Kind.Name == "index" && p.Direction == spec.Out && p.Array:
		c.first("INTEGER(a%d) = UNDEFINED", c.named("outcount"))
		c.then("count_from_one(a%d, INTEGER(a%d))", i, c.named("outcount"))
	case p.Kind.Name == "index" && p.Direction == spec.Out:
		c.first("INTEGER(a%d) = UNDEFINED", i)
		c.then("count_from_one(a%d, 1)", i)
	}
	return fmt.Sprintf("a%d", i)
}

func (c *conversion) handle(i int, p spec.Param) string {
	typ := handleType(p)
	switch {
	case p.Array:
		c.first("long n%d = %s", i, c.length(p))
		c.first("word v%d = c_handles(&scratch, %s, a%[1]d, n%[1]d)", i, typ)
		if p.Direction != spec.In {
			c.then("store_handles(%s, a%d, v%[2]d, n%[2]d)", typ, i)
		}
		return fmt.Sprintf("v%d", i)
	case p.Direction == spec.In:
		return fmt.Sprintf("c_handle(%s, a%d)", typ, i)
	case p.Direction == spec.Out:
		c.first("word v%d = UINT32_MAX", i)
	default:
		c.first("word v%d = c_handle(%s, a%[1]d)", i, typ)
	}
	if !c.is("Cancel") { // whose handle is constant in Fortran
		c.then("INTEGER(a%d) = fortran_handle(%s, v%[1]d)", i, typ)
	}
	return fmt.Sprintf("(word)&v%d", i)
}

// length returns the expression for the length of an array that must be converted.
func (c *conversion) length(p spec.Param) string {
	neighbours := strings.Contains(strings.ToLower(c.name), "neighbor")
	switch {
	case p.Name == "sendtypes" && neighbours:
		return fmt.Sprintf("count_neighbours(%s, OUTGOING)", c.comm())
	case p.Name == "recvtypes" && neighbours:
		return fmt.Sprintf("count_neighbours(%s, INCOMING)", c.comm())
	case p.Name == "sendtypes":
		return fmt.Sprintf("is_at(mpigo_sentinels.in_place, a0) ? 0 : count_peers(%s)", c.comm())
	case p.Name == "recvtypes":
		return fmt.Sprintf("count_peers(%s)", c.comm())
	case c.named("root") >= 0:
		return c.atRoot(c.value(0))
	}
	return c.value(max(0, c.named(p.Length))) // where the table does not say, the count comes first
}

func (c *conversion) text(i int, p spec.Param) string {
	text := fmt.Sprintf("&scratch, a%d, length%[1]d", i)
	switch {
	case p.Kind.Name == "stringlists":
		return c.atRoot(fmt.Sprintf("c_argvs(%s, %s)", text, c.value(0)))
	case p.Name == "array_of_commands":
		return c.atRoot(fmt.Sprintf("c_strings(%s, %s)", text, c.value(0)))
	case p.Kind.Name == "strings":
		return c.atRoot(fmt.Sprintf("c_argv(%s)", text))
	case p.Direction != spec.In:
		c.first("word v%d = string_room(&scratch, length%[1]d)", i)
		c.then("store_string(a%d, length%[1]d, v%[1]d)", i)
		return fmt.Sprintf("v%d", i)
	case strings.HasPrefix(c.name, "Info_") || p.Name == "command":
		return fmt.Sprintf("c_string(%s, STRIP_LEADING)", text)
	}
	return fmt.Sprintf("c_string(%s, KEEP_LEADING)", text)
}

func (c *conversion) callback(i int, p spec.Param) string {
	switch kind := p.Kind.Name; {
	case kind == "user_fn":
		return fmt.Sprintf("c_operation(a%d)", i)
	case strings.HasSuffix(kind, "_errhandler_fn"):
		return fmt.Sprintf("c_errhandler(MPIGO_%s, a%d)", strings.ToUpper(strings.TrimSuffix(kind, "_errhandler_fn")), i)
	case strings.HasPrefix(kind, "grequest_") || kind == "datarep_extent_fn":
		return "(word)call" + kind[strings.IndexByte(kind, '_'):]
	case p.Name == "read_conversion_fn":
		return fmt.Sprintf("c_conversion(a%d, INCOMING)", i)
	case p.Name == "write_conversion_fn":
		return fmt.Sprintf("c_conversion(a%d, OUTGOING)", i)
	case strings.HasSuffix(kind, "copy_fn"):
		c.speak(fmt.Sprintf("a%d", i))
	}
	return fmt.Sprintf("a%d", i)
}

// pointer converts an attribute's value or extra state, which Fortran holds in an integer.
func (c *conversion) pointer(i int, p spec.Param) string {
	switch {
	case c.is("Grequest_start", "Register_datarep"):
		return fmt.Sprintf("c_closure(a%d, a%d, a%d, a%d)", i-3, i-2, i-1, i)
	case p.Direction != spec.In:
		c.first("word v%d = %s", i, c.value(i))
		c.then("%s = v%d", c.value(i), i)
		c.speak(fmt.Sprintf("(word)&v%d", i))
		return fmt.Sprintf("(word)&v%d", i)
	case p.Name != "extra_state":
		c.speak(c.value(i))
	}
	return c.value(i)
}

func (c *conversion) speak(argument string) {
	language := "MPIGO_FORTRAN_ADDRESSES"
	if c.integerAttributes() {
		language = "MPIGO_FORTRAN_INTEGERS"
	}
	c.first("mpigo_speak(%s, %s)", language, argument)
	c.then("mpigo_speak(MPIGO_C, 0)")
}
