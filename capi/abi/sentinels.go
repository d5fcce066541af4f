package abi

// Sizes lists the constants that bound strings and buffers.
var Sizes = []Constant{
	MaxDatarepString, MaxErrorString, MaxInfoKey, MaxInfoVal, MaxLibraryVersionString, MaxObjectName,
	MaxPortName, MaxProcessorName, MaxStringtagLen, MaxPsetNameLen, BsendOverhead,
}

// The sizes.
var (
	MaxDatarepString        = Constant{"MPI_MAX_DATAREP_STRING", Values{128, 128, 128}}
	MaxErrorString          = Constant{"MPI_MAX_ERROR_STRING", Values{512, 512, 256}}
	MaxInfoKey              = Constant{"MPI_MAX_INFO_KEY", Values{256, 255, 36}}
	MaxInfoVal              = Constant{"MPI_MAX_INFO_VAL", Values{1024, 1024, 256}}
	MaxLibraryVersionString = Constant{"MPI_MAX_LIBRARY_VERSION_STRING", Values{8192, 8192, 256}}
	MaxObjectName           = Constant{"MPI_MAX_OBJECT_NAME", Values{128, 128, 64}}
	MaxPortName             = Constant{"MPI_MAX_PORT_NAME", Values{1024, 256, 1024}}
	MaxProcessorName        = Constant{"MPI_MAX_PROCESSOR_NAME", Values{256, 128, 256}}
	MaxStringtagLen         = Constant{"MPI_MAX_STRINGTAG_LEN", Values{1024, 256, 1024}}
	MaxPsetNameLen          = Constant{"MPI_MAX_PSET_NAME_LEN", Values{1024, 256, 512}}
	BsendOverhead           = Constant{"MPI_BSEND_OVERHEAD", Values{512, 96, 128}}
)

// A Sentinel is a special value of a pointer or an offset.
type Sentinel struct {
	Constant
	Type string // in C
	// Symbols names, for a vendor without a fixed value, the function that is the value
	// (where Type is a function's) or the variable that holds it.
	Symbols [Count]string
}

// The sentinels that the library compares arguments with.
var (
	InPlace             = Sentinel{Constant{"MPI_IN_PLACE", Values{1, -1, 1}}, "void *", [Count]string{}}
	BufferAutomatic     = Sentinel{Constant{"MPI_BUFFER_AUTOMATIC", Values{2, -2, Absent}}, "void *", [Count]string{}}
	StatusIgnore        = Sentinel{Constant{"MPI_STATUS_IGNORE", Values{0, 1, 0}}, "MPI_Status *", [Count]string{}}
	Unweighted          = Sentinel{Constant{"MPI_UNWEIGHTED", Values{10, Absent, 2}}, "int *", [Count]string{MPICH: "MPI_UNWEIGHTED"}}
	WeightsEmpty        = Sentinel{Constant{"MPI_WEIGHTS_EMPTY", Values{11, Absent, 3}}, "int *", [Count]string{MPICH: "MPI_WEIGHTS_EMPTY"}}
	DisplacementCurrent = Sentinel{Constant{"MPI_DISPLACEMENT_CURRENT", Values{-1, -54278278, -54278278}}, "MPI_Offset", [Count]string{}}
	AllHandles          = Sentinel{Constant{"MPI_T_PVAR_ALL_HANDLES", Values{1, Absent, -1}}, "MPI_T_pvar_handle", [Count]string{MPICH: "MPI_T_PVAR_ALL_HANDLES"}}
)

// Sentinels lists them all.
var Sentinels = []Sentinel{
	InPlace, BufferAutomatic, StatusIgnore, Unweighted, WeightsEmpty, DisplacementCurrent, AllHandles,
	{Constant{"MPI_BOTTOM", Values{0, 0, 0}}, "void *", [Count]string{}},
	{Constant{"MPI_ARGV_NULL", Values{0, 0, 0}}, "char **", [Count]string{}},
	{Constant{"MPI_ARGVS_NULL", Values{0, 0, 0}}, "char ***", [Count]string{}},
	{Constant{"MPI_ERRCODES_IGNORE", Values{0, 0, 0}}, "int *", [Count]string{}},
	{Constant{"MPI_STATUSES_IGNORE", Values{0, 1, 0}}, "MPI_Status *", [Count]string{}},
	{Constant{"MPI_NULL_COPY_FN", Values{0, 0, Absent}}, "MPI_Copy_function *", [Count]string{OpenMPI: "OMPI_C_MPI_NULL_COPY_FN"}},
	{Constant{"MPI_DUP_FN", Values{1, Absent, Absent}}, "MPI_Copy_function *", [Count]string{MPICH: "MPIR_Dup_fn", OpenMPI: "OMPI_C_MPI_DUP_FN"}},
	{Constant{"MPI_NULL_DELETE_FN", Values{0, 0, Absent}}, "MPI_Delete_function *", [Count]string{OpenMPI: "OMPI_C_MPI_NULL_DELETE_FN"}},
	{Constant{"MPI_COMM_NULL_COPY_FN", Values{0, 0, Absent}}, "MPI_Comm_copy_attr_function *", [Count]string{OpenMPI: "OMPI_C_MPI_COMM_NULL_COPY_FN"}},
	{Constant{"MPI_COMM_DUP_FN", Values{1, Absent, Absent}}, "MPI_Comm_copy_attr_function *", [Count]string{MPICH: "MPIR_Dup_fn", OpenMPI: "OMPI_C_MPI_COMM_DUP_FN"}},
	{Constant{"MPI_COMM_NULL_DELETE_FN", Values{0, 0, Absent}}, "MPI_Comm_delete_attr_function *", [Count]string{OpenMPI: "OMPI_C_MPI_COMM_NULL_DELETE_FN"}},
	{Constant{"MPI_TYPE_NULL_COPY_FN", Values{0, 0, Absent}}, "MPI_Type_copy_attr_function *", [Count]string{OpenMPI: "OMPI_C_MPI_TYPE_NULL_COPY_FN"}},
	{Constant{"MPI_TYPE_DUP_FN", Values{1, Absent, Absent}}, "MPI_Type_copy_attr_function *", [Count]string{MPICH: "MPIR_Dup_fn", OpenMPI: "OMPI_C_MPI_TYPE_DUP_FN"}},
	{Constant{"MPI_TYPE_NULL_DELETE_FN", Values{0, 0, Absent}}, "MPI_Type_delete_attr_function *", [Count]string{OpenMPI: "OMPI_C_MPI_TYPE_NULL_DELETE_FN"}},
	{Constant{"MPI_WIN_NULL_COPY_FN", Values{0, 0, Absent}}, "MPI_Win_copy_attr_function *", [Count]string{OpenMPI: "OMPI_C_MPI_WIN_NULL_COPY_FN"}},
	{Constant{"MPI_WIN_DUP_FN", Values{1, Absent, Absent}}, "MPI_Win_copy_attr_function *", [Count]string{MPICH: "MPIR_Dup_fn", OpenMPI: "OMPI_C_MPI_WIN_DUP_FN"}},
	{Constant{"MPI_WIN_NULL_DELETE_FN", Values{0, 0, Absent}}, "MPI_Win_delete_attr_function *", [Count]string{OpenMPI: "OMPI_C_MPI_WIN_NULL_DELETE_FN"}},
	{Constant{"MPI_CONVERSION_FN_NULL", Values{0, 0, 0}}, "MPI_Datarep_conversion_function *", [Count]string{}},
	{Constant{"MPI_CONVERSION_FN_NULL_C", Values{0, 0, Absent}}, "MPI_Datarep_conversion_function_c *", [Count]string{}},
	{Constant{"MPI_T_ENUM_NULL", Values{0, 0, 0}}, "MPI_T_enum", [Count]string{}},
	{Constant{"MPI_T_CVAR_HANDLE_NULL", Values{0, 0, 0}}, "MPI_T_cvar_handle", [Count]string{}},
	{Constant{"MPI_T_PVAR_SESSION_NULL", Values{0, 0, 0}}, "MPI_T_pvar_session", [Count]string{}},
	{Constant{"MPI_T_PVAR_HANDLE_NULL", Values{0, 0, 0}}, "MPI_T_pvar_handle", [Count]string{}},
}
