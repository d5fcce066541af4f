package abi

import "mpigo/internal/mpierr"

// Families lists the sets of integer constants.
var Families = []*Family{
	ErrorClasses, Ranks, Tags, Undefined, FileModes, Assertions, ThreadLevels, Orders, Distributions,
	DefaultBlock, Combiners, TypeClasses, Comparisons, Topologies, SplitTypes, LockTypes, Flavors, Models,
	Whences, Keyvals, FortranStatus, Safeties, SourceOrders, Verbosities, Bindings, Scopes, VariableClasses,
}

// FaultClasses are the error classes of the extension for fault tolerance. Their first values are mpigo's own, and in mpi-ext.h alone.
var FaultClasses = &Family{"error class", mpierr.Arg, Closed, []Constant{
	{"MPIX_ERR_PROC_FAILED", Values{101, 101, 75}},
	{"MPIX_ERR_PROC_FAILED_PENDING", Values{102, 102, 76}},
	{"MPIX_ERR_REVOKED", Values{103, 103, 77}},
}}

// FaultKey is that extension's attribute, which says whether the job survives deaths.
var FaultKey = Constant{"MPIX_FT", Values{599, Absent, 12}}

// The families. Each row gives the standard's value, MPICH's and Open MPI's.
var (
	ErrorClasses = &Family{"error class", mpierr.Arg, Closed, []Constant{
		{"MPI_SUCCESS", Values{0, 0, 0}},
		{"MPI_ERR_BUFFER", Values{1, 1, 1}},
		{"MPI_ERR_COUNT", Values{2, 2, 2}},
		{"MPI_ERR_TYPE", Values{3, 3, 3}},
		{"MPI_ERR_TAG", Values{4, 4, 4}},
		{"MPI_ERR_COMM", Values{5, 5, 5}},
		{"MPI_ERR_RANK", Values{6, 6, 6}},
		{"MPI_ERR_REQUEST", Values{7, 19, 7}},
		{"MPI_ERR_ROOT", Values{8, 7, 8}},
		{"MPI_ERR_GROUP", Values{9, 8, 9}},
		{"MPI_ERR_OP", Values{10, 9, 10}},
		{"MPI_ERR_TOPOLOGY", Values{11, 10, 11}},
		{"MPI_ERR_DIMS", Values{12, 11, 12}},
		{"MPI_ERR_ARG", Values{13, 12, 13}},
		{"MPI_ERR_UNKNOWN", Values{14, 13, 14}},
		{"MPI_ERR_TRUNCATE", Values{15, 14, 15}},
		{"MPI_ERR_OTHER", Values{16, 15, 16}},
		{"MPI_ERR_INTERN", Values{17, 16, 17}},
		{"MPI_ERR_PENDING", Values{18, 18, 19}},
		{"MPI_ERR_IN_STATUS", Values{19, 17, 18}},
		{"MPI_ERR_ACCESS", Values{20, 20, 20}},
		{"MPI_ERR_AMODE", Values{21, 21, 21}},
		{"MPI_ERR_ASSERT", Values{22, 53, 22}},
		{"MPI_ERR_BAD_FILE", Values{23, 22, 23}},
		{"MPI_ERR_BASE", Values{24, 46, 24}},
		{"MPI_ERR_CONVERSION", Values{25, 23, 25}},
		{"MPI_ERR_DISP", Values{26, 52, 26}},
		{"MPI_ERR_DUP_DATAREP", Values{27, 24, 27}},
		{"MPI_ERR_FILE_EXISTS", Values{28, 25, 28}},
		{"MPI_ERR_FILE_IN_USE", Values{29, 26, 29}},
		{"MPI_ERR_FILE", Values{30, 27, 30}},
		{"MPI_ERR_INFO_KEY", Values{31, 29, 31}},
		{"MPI_ERR_INFO_NOKEY", Values{32, 31, 32}},
		{"MPI_ERR_INFO_VALUE", Values{33, 30, 33}},
		{"MPI_ERR_INFO", Values{34, 28, 34}},
		{"MPI_ERR_IO", Values{35, 32, 35}},
		{"MPI_ERR_KEYVAL", Values{36, 48, 36}},
		{"MPI_ERR_LOCKTYPE", Values{37, 47, 37}},
		{"MPI_ERR_NAME", Values{38, 33, 38}},
		{"MPI_ERR_NO_MEM", Values{39, 34, 39}},
		{"MPI_ERR_NOT_SAME", Values{40, 35, 40}},
		{"MPI_ERR_NO_SPACE", Values{41, 36, 41}},
		{"MPI_ERR_NO_SUCH_FILE", Values{42, 37, 42}},
		{"MPI_ERR_PORT", Values{43, 38, 43}},
		{"MPI_ERR_QUOTA", Values{44, 39, 44}},
		{"MPI_ERR_READ_ONLY", Values{45, 40, 45}},
		{"MPI_ERR_RMA_ATTACH", Values{46, 56, 69}},
		{"MPI_ERR_RMA_CONFLICT", Values{47, 49, 46}},
		{"MPI_ERR_RMA_RANGE", Values{48, 55, 68}},
		{"MPI_ERR_RMA_SHARED", Values{49, 57, 71}},
		{"MPI_ERR_RMA_SYNC", Values{50, 50, 47}},
		{"MPI_ERR_SERVICE", Values{51, 41, 48}},
		{"MPI_ERR_SIZE", Values{52, 51, 49}},
		{"MPI_ERR_SPAWN", Values{53, 42, 50}},
		{"MPI_ERR_UNSUPPORTED_DATAREP", Values{54, 43, 51}},
		{"MPI_ERR_UNSUPPORTED_OPERATION", Values{55, 44, 52}},
		{"MPI_ERR_WIN", Values{56, 45, 53}},
		{"MPI_ERR_RMA_FLAVOR", Values{57, 58, 70}},
		{"MPI_ERR_PROC_ABORTED", Values{58, 76, 74}},
		{"MPI_ERR_VALUE_TOO_LARGE", Values{59, 77, 79}},
		{"MPI_ERR_SESSION", Values{60, 75, 78}},
		{"MPI_ERR_ERRHANDLER", Values{61, 80, 13}}, // Open MPI has MPI_ERR_ARG in its place
		{"MPI_ERR_ABI", Values{62, 81, Absent}},
		{"MPI_T_ERR_CANNOT_INIT", Values{1001, 61, 56}},
		{"MPI_T_ERR_NOT_ACCESSIBLE", Values{1002, 79, Absent}},
		{"MPI_T_ERR_NOT_INITIALIZED", Values{1003, 60, 55}},
		{"MPI_T_ERR_NOT_SUPPORTED", Values{1004, 78, Absent}},
		{"MPI_T_ERR_MEMORY", Values{1005, 59, 54}},
		{"MPI_T_ERR_INVALID", Values{1006, 74, 72}},
		{"MPI_T_ERR_INVALID_INDEX", Values{1007, 62, 57}},
		{"MPI_T_ERR_INVALID_ITEM", Values{1008, 63, 58}},
		{"MPI_T_ERR_INVALID_SESSION", Values{1009, 67, 62}},
		{"MPI_T_ERR_INVALID_HANDLE", Values{1010, 64, 59}},
		{"MPI_T_ERR_INVALID_NAME", Values{1011, 73, 73}},
		{"MPI_T_ERR_OUT_OF_HANDLES", Values{1012, 65, 60}},
		{"MPI_T_ERR_OUT_OF_SESSIONS", Values{1013, 66, 61}},
		{"MPI_T_ERR_CVAR_SET_NOT_NOW", Values{1014, 68, 63}},
		{"MPI_T_ERR_CVAR_SET_NEVER", Values{1015, 69, 64}},
		{"MPI_T_ERR_PVAR_NO_WRITE", Values{1016, 71, 66}},
		{"MPI_T_ERR_PVAR_NO_STARTSTOP", Values{1017, 70, 65}},
		{"MPI_T_ERR_PVAR_NO_ATOMIC", Values{1018, 72, 67}},
		{"MPI_ERR_LASTCODE", Values{16383, 1073741823, 92}},
	}}
	Ranks = &Family{"rank", mpierr.Rank, Open, []Constant{
		{"MPI_ANY_SOURCE", Values{-1, -2, -1}},
		{"MPI_PROC_NULL", Values{-3, -1, -2}},
		{"MPI_ROOT", Values{-4, -3, -4}},
	}}
	Tags = &Family{"tag", mpierr.Tag, Open, []Constant{
		{"MPI_ANY_TAG", Values{-2, -1, -1}},
	}}
	Undefined = &Family{"value", mpierr.Arg, Open, []Constant{
		{"MPI_UNDEFINED", Values{-32766, -32766, -32766}},
	}}
	FileModes = &Family{"file mode", mpierr.Amode, Flags, []Constant{
		{"MPI_MODE_APPEND", Values{1, 128, 128}},
		{"MPI_MODE_CREATE", Values{2, 1, 1}},
		{"MPI_MODE_DELETE_ON_CLOSE", Values{4, 16, 16}},
		{"MPI_MODE_EXCL", Values{8, 64, 64}},
		{"MPI_MODE_RDONLY", Values{16, 2, 2}},
		{"MPI_MODE_RDWR", Values{32, 8, 8}},
		{"MPI_MODE_SEQUENTIAL", Values{64, 256, 256}},
		{"MPI_MODE_UNIQUE_OPEN", Values{128, 32, 32}},
		{"MPI_MODE_WRONLY", Values{256, 4, 4}},
	}}
	Assertions = &Family{"assertion", mpierr.Assert, Flags, []Constant{
		{"MPI_MODE_NOCHECK", Values{1024, 1024, 1}},
		{"MPI_MODE_NOPRECEDE", Values{2048, 8192, 2}},
		{"MPI_MODE_NOPUT", Values{4096, 4096, 4}},
		{"MPI_MODE_NOSTORE", Values{8192, 2048, 8}},
		{"MPI_MODE_NOSUCCEED", Values{16384, 16384, 16}},
	}}
	ThreadLevels = &Family{"thread level", mpierr.Arg, Closed, []Constant{
		{"MPI_THREAD_SINGLE", Values{0, 0, 0}},
		{"MPI_THREAD_FUNNELED", Values{1024, 1, 1}},
		{"MPI_THREAD_SERIALIZED", Values{2048, 2, 2}},
		{"MPI_THREAD_MULTIPLE", Values{4096, 3, 3}},
	}}
	Orders = &Family{"array order", mpierr.Arg, Closed, []Constant{
		{"MPI_ORDER_C", Values{12, 56, 0}},
		{"MPI_ORDER_FORTRAN", Values{15, 57, 1}},
	}}
	Distributions = &Family{"distribution", mpierr.Arg, Closed, []Constant{
		{"MPI_DISTRIBUTE_NONE", Values{16, 123, 2}},
		{"MPI_DISTRIBUTE_BLOCK", Values{17, 121, 0}},
		{"MPI_DISTRIBUTE_CYCLIC", Values{18, 122, 1}},
	}}
	DefaultBlock = &Family{"distribution argument", mpierr.Arg, Open, []Constant{
		{"MPI_DISTRIBUTE_DFLT_DARG", Values{19, -49767, -1}},
	}}
	Combiners = &Family{"combiner", mpierr.Arg, Closed, []Constant{
		{"MPI_COMBINER_NAMED", Values{101, 1, 0}},
		{"MPI_COMBINER_DUP", Values{102, 2, 1}},
		{"MPI_COMBINER_CONTIGUOUS", Values{103, 3, 2}},
		{"MPI_COMBINER_VECTOR", Values{104, 4, 3}},
		{"MPI_COMBINER_HVECTOR", Values{105, 6, 5}},
		{"MPI_COMBINER_INDEXED", Values{106, 7, 6}},
		{"MPI_COMBINER_HINDEXED", Values{107, 9, 8}},
		{"MPI_COMBINER_INDEXED_BLOCK", Values{108, 10, 9}},
		{"MPI_COMBINER_HINDEXED_BLOCK", Values{109, 19, 18}},
		{"MPI_COMBINER_STRUCT", Values{110, 12, 11}},
		{"MPI_COMBINER_SUBARRAY", Values{111, 13, 12}},
		{"MPI_COMBINER_DARRAY", Values{112, 14, 13}},
		{"MPI_COMBINER_F90_REAL", Values{113, 15, 14}},
		{"MPI_COMBINER_F90_COMPLEX", Values{114, 16, 15}},
		{"MPI_COMBINER_F90_INTEGER", Values{115, 17, 16}},
		{"MPI_COMBINER_RESIZED", Values{116, 18, 17}},
		{"MPI_COMBINER_VALUE_INDEX", Values{117, 20, Absent}},
	}}
	TypeClasses = &Family{"type class", mpierr.Arg, Closed, []Constant{
		{"MPI_TYPECLASS_INTEGER", Values{192, 2, 1}},
		{"MPI_TYPECLASS_REAL", Values{193, 1, 2}},
		{"MPI_TYPECLASS_COMPLEX", Values{194, 3, 3}},
	}}
	Comparisons = &Family{"comparison", mpierr.Arg, Closed, []Constant{
		{"MPI_IDENT", Values{201, 0, 0}},
		{"MPI_CONGRUENT", Values{202, 1, 1}},
		{"MPI_SIMILAR", Values{203, 2, 2}},
		{"MPI_UNEQUAL", Values{204, 3, 3}},
	}}
	Topologies = &Family{"topology", mpierr.Arg, Open, []Constant{
		{"MPI_CART", Values{211, 2, 1}},
		{"MPI_GRAPH", Values{212, 1, 2}},
		{"MPI_DIST_GRAPH", Values{213, 3, 3}},
	}}
	SplitTypes = &Family{"split type", mpierr.Arg, Open, []Constant{
		{"MPI_COMM_TYPE_SHARED", Values{221, 1, 0}},
		{"MPI_COMM_TYPE_HW_UNGUIDED", Values{222, 3, 12}},
		{"MPI_COMM_TYPE_HW_GUIDED", Values{223, 2, 13}},
		{"MPI_COMM_TYPE_RESOURCE_GUIDED", Values{224, 4, Absent}},
	}}
	LockTypes = &Family{"lock type", mpierr.LockType, Closed, []Constant{
		{"MPI_LOCK_EXCLUSIVE", Values{301, 234, 1}},
		{"MPI_LOCK_SHARED", Values{302, 235, 2}},
	}}
	Flavors = &Family{"window flavour", mpierr.Arg, Closed, []Constant{
		{"MPI_WIN_FLAVOR_CREATE", Values{311, 1, 1}},
		{"MPI_WIN_FLAVOR_ALLOCATE", Values{312, 2, 2}},
		{"MPI_WIN_FLAVOR_DYNAMIC", Values{313, 3, 3}},
		{"MPI_WIN_FLAVOR_SHARED", Values{314, 4, 4}},
	}}
	Models = &Family{"memory model", mpierr.Arg, Closed, []Constant{
		{"MPI_WIN_UNIFIED", Values{321, 2, 0}},
		{"MPI_WIN_SEPARATE", Values{322, 1, 1}},
	}}
	Whences = &Family{"seek origin", mpierr.Arg, Closed, []Constant{
		{"MPI_SEEK_CUR", Values{401, 602, 602}},
		{"MPI_SEEK_END", Values{402, 604, 604}},
		{"MPI_SEEK_SET", Values{403, 600, 600}},
	}}
	Keyvals = &Family{"attribute key", mpierr.Keyval, Open, []Constant{
		{"MPI_KEYVAL_INVALID", Values{0, 603979776, -1}},
		{"MPI_TAG_UB", Values{501, 1681915905, 0}},
		{"MPI_IO", Values{502, 1681915909, 2}},
		{"MPI_HOST", Values{503, 1681915907, 1}},
		{"MPI_WTIME_IS_GLOBAL", Values{504, 1681915911, 3}},
		{"MPI_APPNUM", Values{505, 1681915917, 4}},
		{"MPI_LASTUSEDCODE", Values{506, 1681915915, 5}},
		{"MPI_UNIVERSE_SIZE", Values{507, 1681915913, 6}},
		{"MPI_WIN_BASE", Values{601, 1711276033, 7}},
		{"MPI_WIN_DISP_UNIT", Values{602, 1711276037, 9}},
		{"MPI_WIN_SIZE", Values{603, 1711276035, 8}},
		{"MPI_WIN_CREATE_FLAVOR", Values{604, 1711276039, 10}},
		{"MPI_WIN_MODEL", Values{605, 1711276041, 11}},
	}}
	FortranStatus = &Family{"status index", mpierr.Arg, Closed, []Constant{
		{"MPI_F_STATUS_SIZE", Values{8, 5, 6}},
		{"MPI_F_SOURCE", Values{0, 2, 0}},
		{"MPI_F_TAG", Values{1, 3, 1}},
		{"MPI_F_ERROR", Values{2, 4, 2}},
	}}
	Safeties = &Family{"callback safety level", mpierr.ToolInvalid, Closed, []Constant{
		{"MPI_T_CB_REQUIRE_NONE", Values{0, 0, Absent}},
		{"MPI_T_CB_REQUIRE_MPI_RESTRICTED", Values{3, 1, Absent}},
		{"MPI_T_CB_REQUIRE_THREAD_SAFE", Values{15, 2, Absent}},
		{"MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE", Values{63, 3, Absent}},
	}}
	SourceOrders = &Family{"source order", mpierr.ToolInvalid, Closed, []Constant{
		{"MPI_T_SOURCE_ORDERED", Values{1, 0, Absent}},
		{"MPI_T_SOURCE_UNORDERED", Values{2, 1, Absent}},
	}}
	Verbosities = &Family{"verbosity", mpierr.ToolInvalid, Closed, []Constant{
		{"MPI_T_VERBOSITY_USER_BASIC", Values{9, 221, 0}},
		{"MPI_T_VERBOSITY_USER_DETAIL", Values{10, 222, 1}},
		{"MPI_T_VERBOSITY_USER_ALL", Values{12, 223, 2}},
		{"MPI_T_VERBOSITY_TUNER_BASIC", Values{17, 224, 3}},
		{"MPI_T_VERBOSITY_TUNER_DETAIL", Values{18, 225, 4}},
		{"MPI_T_VERBOSITY_TUNER_ALL", Values{20, 226, 5}},
		{"MPI_T_VERBOSITY_MPIDEV_BASIC", Values{33, 227, 6}},
		{"MPI_T_VERBOSITY_MPIDEV_DETAIL", Values{34, 228, 7}},
		{"MPI_T_VERBOSITY_MPIDEV_ALL", Values{36, 229, 8}},
	}}
	Bindings = &Family{"object binding", mpierr.ToolInvalid, Closed, []Constant{
		{"MPI_T_BIND_NO_OBJECT", Values{1, 9700, 0}},
		{"MPI_T_BIND_MPI_COMM", Values{2, 9701, 1}},
		{"MPI_T_BIND_MPI_DATATYPE", Values{3, 9702, 2}},
		{"MPI_T_BIND_MPI_ERRHANDLER", Values{4, 9703, 3}},
		{"MPI_T_BIND_MPI_FILE", Values{5, 9704, 4}},
		{"MPI_T_BIND_MPI_GROUP", Values{6, 9705, 5}},
		{"MPI_T_BIND_MPI_OP", Values{7, 9706, 6}},
		{"MPI_T_BIND_MPI_REQUEST", Values{8, 9707, 7}},
		{"MPI_T_BIND_MPI_WIN", Values{9, 9708, 8}},
		{"MPI_T_BIND_MPI_MESSAGE", Values{10, 9709, 9}},
		{"MPI_T_BIND_MPI_INFO", Values{11, 9710, 10}},
		{"MPI_T_BIND_MPI_SESSION", Values{12, 9711, Absent}},
	}}
	Scopes = &Family{"scope", mpierr.ToolInvalid, Closed, []Constant{
		{"MPI_T_SCOPE_CONSTANT", Values{1, 60438, 0}},
		{"MPI_T_SCOPE_READONLY", Values{2, 60439, 1}},
		{"MPI_T_SCOPE_LOCAL", Values{3, 60440, 2}},
		{"MPI_T_SCOPE_GROUP", Values{4, 60441, 3}},
		{"MPI_T_SCOPE_GROUP_EQ", Values{5, 60442, 4}},
		{"MPI_T_SCOPE_ALL", Values{6, 60443, 5}},
		{"MPI_T_SCOPE_ALL_EQ", Values{7, 60444, 6}},
	}}
	VariableClasses = &Family{"variable class", mpierr.ToolInvalid, Closed, []Constant{
		{"MPI_T_PVAR_CLASS_STATE", Values{1, 240, 0}},
		{"MPI_T_PVAR_CLASS_LEVEL", Values{2, 241, 1}},
		{"MPI_T_PVAR_CLASS_SIZE", Values{3, 242, 2}},
		{"MPI_T_PVAR_CLASS_PERCENTAGE", Values{4, 243, 3}},
		{"MPI_T_PVAR_CLASS_HIGHWATERMARK", Values{5, 244, 4}},
		{"MPI_T_PVAR_CLASS_LOWWATERMARK", Values{6, 245, 5}},
		{"MPI_T_PVAR_CLASS_COUNTER", Values{7, 246, 6}},
		{"MPI_T_PVAR_CLASS_AGGREGATE", Values{8, 247, 7}},
		{"MPI_T_PVAR_CLASS_TIMER", Values{9, 248, 8}},
		{"MPI_T_PVAR_CLASS_GENERIC", Values{10, 249, 9}},
	}}
)
