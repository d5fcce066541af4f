package spec

// A Form is the way in which a kind crosses from C.
type Form int

// The forms.
const (
	Number   Form = iota // an integer that stands for itself
	Logical              // an int that is a truth value
	Choice               // an int translated through a family of package abi
	Handle               // looked up in a table of package bind
	Buffer               // users' memory
	Pointer              // a word that MPI keeps or returns but does not follow
	String               // text that ends in NUL; always raw on output
	Status               // always raw in an array
	Callback             // always raw
	Literal              // always raw, with a C declaration of its own
)

// A Kind is a sort of parameter.
type Kind struct {
	Name      string
	Form      Form
	C, LargeC string // LargeC is set if the _c twin differs
	Go        string
	Via       string // the family of a Choice, or the table of a Handle
}

// CType returns the C type in a procedure or its twin.
func (k *Kind) CType(large bool) string {
	if large && k.LargeC != "" {
		return k.LargeC
	}
	return k.C
}

func number(name, c, largeC string) *Kind   { return &Kind{name, Number, c, largeC, "int", ""} }
func choice(name, goType, via string) *Kind { return &Kind{name, Choice, "int", "", goType, via} }
func handle(name, c, goType string) *Kind   { return &Kind{name, Handle, c, "", goType, name + "s"} }
func callback(name, c, largeC string) *Kind { return &Kind{name, Callback, c, largeC, "word", ""} }
func literal(name, c string) *Kind          { return &Kind{name, Literal, c, "", "word", ""} }

// Kinds lists the sorts of parameter. Go types use the package names of generated code:
// dt for datatype, infos for info and files for file.
var Kinds = []*Kind{
	number("int", "int", ""),
	number("index", "int", ""), // into an array of requests; Fortran counts it from 1
	number("count", "int", "MPI_Count"),
	number("displ", "int", "MPI_Aint"),
	number("bytes", "MPI_Aint", "MPI_Count"),
	number("aint", "MPI_Aint", ""),
	number("offset", "MPI_Offset", ""),
	number("bigcount", "MPI_Count", ""),
	number("keyval", "int", ""),
	number("errorcode", "int", ""),
	number("seconds", "double", ""),
	{Name: "logical", Form: Logical, C: "int", Go: "bool"},

	{Name: "buffer", Form: Buffer, C: "void", Go: "unsafe.Pointer"},
	{Name: "pointer", Form: Pointer, C: "void", Go: "word"}, // an attribute's value, or extra state
	{Name: "address", Form: Pointer, C: "void", Go: "word"}, // of memory; a C_PTR in Fortran
	{Name: "string", Form: String, C: "char", Go: "string"},
	{Name: "status", Form: Status, C: "MPI_Status", Go: "mpi.Status"},

	choice("rank", "int", "Ranks"),
	choice("tag", "int", "Tags"),
	choice("threadlevel", "mpi.ThreadLevel", "ThreadLevels"),

	choice("order", "dt.Order", "Orders"),
	choice("distribution", "dt.Distribution", "Distributions"),
	choice("combiner", "dt.Combiner", "Combiners"),
	choice("typeclass", "dt.Class", "TypeClasses"),

	choice("comparison", "mpi.Comparison", "Comparisons"),
	choice("topology", "mpi.TopologyKind", "Topologies"),
	choice("splittype", "mpi.SplitType", "SplitTypes"),

	choice("assertion", "rma.Assertion", "Assertions"),
	choice("locktype", "rma.LockType", "LockTypes"),

	choice("filemode", "files.Mode", "FileModes"),
	choice("whence", "files.Whence", "Whences"),

	handle("comm", "MPI_Comm", "*mpi.Comm"),
	handle("group", "MPI_Group", "*mpi.Group"),
	handle("datatype", "MPI_Datatype", "*dt.Type"),
	handle("op", "MPI_Op", "*reduce.Op"),
	handle("request", "MPI_Request", "*mpi.Request"),
	handle("message", "MPI_Message", "*mpi.Message"),
	handle("info", "MPI_Info", "*infos.Info"),
	handle("errhandler", "MPI_Errhandler", "*mpierr.Handler"),
	handle("session", "MPI_Session", "*mpi.Session"),
	handle("win", "MPI_Win", "*rma.Win"),
	handle("file", "MPI_File", "*files.File"),

	callback("user_fn", "MPI_User_function", "MPI_User_function_c"),
	callback("grequest_query_fn", "MPI_Grequest_query_function", ""),
	callback("grequest_free_fn", "MPI_Grequest_free_function", ""),
	callback("grequest_cancel_fn", "MPI_Grequest_cancel_function", ""),
	callback("copy_fn", "MPI_Copy_function", ""),
	callback("delete_fn", "MPI_Delete_function", ""),
	callback("comm_copy_fn", "MPI_Comm_copy_attr_function", ""),
	callback("comm_delete_fn", "MPI_Comm_delete_attr_function", ""),
	callback("type_copy_fn", "MPI_Type_copy_attr_function", ""),
	callback("type_delete_fn", "MPI_Type_delete_attr_function", ""),
	callback("win_copy_fn", "MPI_Win_copy_attr_function", ""),
	callback("win_delete_fn", "MPI_Win_delete_attr_function", ""),
	callback("datarep_extent_fn", "MPI_Datarep_extent_function", ""),
	callback("datarep_conversion_fn", "MPI_Datarep_conversion_function", "MPI_Datarep_conversion_function_c"),
	callback("comm_errhandler_fn", "MPI_Comm_errhandler_function", ""),
	callback("file_errhandler_fn", "MPI_File_errhandler_function", ""),
	callback("win_errhandler_fn", "MPI_Win_errhandler_function", ""),
	callback("session_errhandler_fn", "MPI_Session_errhandler_function", ""),

	// The tool interface looks its handles up itself.
	number("enum", "MPI_T_enum", ""),
	number("cvar", "MPI_T_cvar_handle", ""),
	number("pvar", "MPI_T_pvar_handle", ""),
	number("pvarsession", "MPI_T_pvar_session", ""),
	number("registration", "MPI_T_event_registration", ""),
	number("event", "MPI_T_event_instance", ""),
	choice("verbosity", "int", "Verbosities"),
	choice("binding", "int", "Bindings"),
	choice("scope", "int", "Scopes"),
	choice("varclass", "int", "VariableClasses"),
	{Name: "safety", Form: Choice, C: "MPI_T_cb_safety", Go: "int", Via: "Safeties"},
	{Name: "sourceorder", Form: Choice, C: "MPI_T_source_order", Go: "int", Via: "SourceOrders"},
	literal("event_fn", "MPI_T_event_cb_function %s"),
	literal("event_free_fn", "MPI_T_event_free_cb_function %s"),
	literal("event_dropped_fn", "MPI_T_event_dropped_cb_function %s"),

	literal("argc", "int *%s"),
	literal("argv", "char ***%s"),
	literal("strings", "char *%s[]"),
	literal("stringlists", "char **%s[]"),
	literal("ranges", "int %s[][3]"),
}

func kindNamed(name string) *Kind {
	for _, k := range Kinds {
		if k.Name == name {
			return k
		}
	}
	return nil
}
