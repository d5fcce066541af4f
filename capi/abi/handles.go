package abi

// A Handle is a predefined handle.
type Handle struct {
	Name            string
	Standard, MPICH int    // Absent if that ABI lacks it
	OpenMPI         string // the object whose address it is; "" if Open MPI lacks it
	OpenMPIFortran  int
}

// A HandleType is a C handle type with its predefined values, the null handle first.
type HandleType struct {
	Name    string
	Handles []Handle
}

// HandleTypes lists the handle types outside the tool interface.
var HandleTypes = []*HandleType{Ops, Comms, Groups, Wins, Files, Sessions, Messages, Infos, Errhandlers, Requests, Datatypes}

// The handle types.
var (
	Ops = &HandleType{"MPI_Op", []Handle{
		{"MPI_OP_NULL", 0x020, 0x18000000, "ompi_mpi_op_null", 0},
		{"MPI_SUM", 0x021, 0x58000003, "ompi_mpi_op_sum", 3},
		{"MPI_MIN", 0x022, 0x58000002, "ompi_mpi_op_min", 2},
		{"MPI_MAX", 0x023, 0x58000001, "ompi_mpi_op_max", 1},
		{"MPI_PROD", 0x024, 0x58000004, "ompi_mpi_op_prod", 4},
		{"MPI_BAND", 0x028, 0x58000006, "ompi_mpi_op_band", 6},
		{"MPI_BOR", 0x029, 0x58000008, "ompi_mpi_op_bor", 8},
		{"MPI_BXOR", 0x02a, 0x5800000a, "ompi_mpi_op_bxor", 10},
		{"MPI_LAND", 0x030, 0x58000005, "ompi_mpi_op_land", 5},
		{"MPI_LOR", 0x031, 0x58000007, "ompi_mpi_op_lor", 7},
		{"MPI_LXOR", 0x032, 0x58000009, "ompi_mpi_op_lxor", 9},
		{"MPI_MINLOC", 0x038, 0x5800000b, "ompi_mpi_op_minloc", 12},
		{"MPI_MAXLOC", 0x039, 0x5800000c, "ompi_mpi_op_maxloc", 11},
		{"MPI_REPLACE", 0x03c, 0x5800000d, "ompi_mpi_op_replace", 13},
		{"MPI_NO_OP", 0x03d, 0x5800000e, "ompi_mpi_op_no_op", 14},
	}}
	Comms = &HandleType{"MPI_Comm", []Handle{
		{"MPI_COMM_NULL", 0x100, 0x04000000, "ompi_mpi_comm_null", 2},
		{"MPI_COMM_WORLD", 0x101, 0x44000000, "ompi_mpi_comm_world", 0},
		{"MPI_COMM_SELF", 0x102, 0x44000001, "ompi_mpi_comm_self", 1},
	}}
	Groups = &HandleType{"MPI_Group", []Handle{
		{"MPI_GROUP_NULL", 0x108, 0x08000000, "ompi_mpi_group_null", 0},
		{"MPI_GROUP_EMPTY", 0x109, 0x48000000, "ompi_mpi_group_empty", 1},
	}}
	Wins = &HandleType{"MPI_Win", []Handle{
		{"MPI_WIN_NULL", 0x110, 0x20000000, "ompi_mpi_win_null", 0},
	}}
	Files = &HandleType{"MPI_File", []Handle{
		{"MPI_FILE_NULL", 0x118, 0x00000000, "ompi_mpi_file_null", 0},
	}}
	Sessions = &HandleType{"MPI_Session", []Handle{
		{"MPI_SESSION_NULL", 0x120, 0x38000000, "ompi_mpi_instance_null", 0},
	}}
	Messages = &HandleType{"MPI_Message", []Handle{
		{"MPI_MESSAGE_NULL", 0x128, 0x2c000000, "ompi_message_null", 0},
		{"MPI_MESSAGE_NO_PROC", 0x129, 0x6c000000, "ompi_message_no_proc", 1},
	}}
	Infos = &HandleType{"MPI_Info", []Handle{
		{"MPI_INFO_NULL", 0x130, 0x1c000000, "ompi_mpi_info_null", 0},
		{"MPI_INFO_ENV", 0x131, 0x5c000001, "ompi_mpi_info_env", 1},
	}}
	Errhandlers = &HandleType{"MPI_Errhandler", []Handle{
		{"MPI_ERRHANDLER_NULL", 0x140, 0x14000000, "ompi_mpi_errhandler_null", 0},
		{"MPI_ERRORS_ARE_FATAL", 0x141, 0x54000000, "ompi_mpi_errors_are_fatal", 1},
		{"MPI_ERRORS_ABORT", 0x142, 0x54000003, "ompi_mpi_errors_abort", 3},
		{"MPI_ERRORS_RETURN", 0x143, 0x54000001, "ompi_mpi_errors_return", 2},
	}}
	Requests = &HandleType{"MPI_Request", []Handle{
		{"MPI_REQUEST_NULL", 0x180, 0x2c000000, "ompi_request_null", 0},
	}}
	Datatypes = &HandleType{"MPI_Datatype", []Handle{
		{"MPI_DATATYPE_NULL", 0x200, 0x0c000000, "ompi_mpi_datatype_null", 0},
		{"MPI_AINT", 0x201, 0x4c000843, "ompi_mpi_aint", 66},
		{"MPI_COUNT", 0x202, 0x4c000845, "ompi_mpi_count", 72},
		{"MPI_OFFSET", 0x203, 0x4c000844, "ompi_mpi_offset", 67},
		{"MPI_PACKED", 0x207, 0x4c00010f, "ompi_mpi_packed", 2},
		{"MPI_SHORT", 0x208, 0x4c000203, "ompi_mpi_short", 37},
		{"MPI_INT", 0x209, 0x4c000405, "ompi_mpi_int", 39},
		{"MPI_LONG", 0x20a, 0x4c000807, "ompi_mpi_long", 41},
		{"MPI_LONG_LONG", 0x20b, 0x4c000809, "ompi_mpi_long_long_int", 43},
		{"MPI_UNSIGNED_SHORT", 0x20c, 0x4c000204, "ompi_mpi_unsigned_short", 38},
		{"MPI_UNSIGNED", 0x20d, 0x4c000406, "ompi_mpi_unsigned", 40},
		{"MPI_UNSIGNED_LONG", 0x20e, 0x4c000808, "ompi_mpi_unsigned_long", 42},
		{"MPI_UNSIGNED_LONG_LONG", 0x20f, 0x4c000819, "ompi_mpi_unsigned_long_long", 44},
		{"MPI_FLOAT", 0x210, 0x4c00040a, "ompi_mpi_float", 45},
		{"MPI_C_FLOAT_COMPLEX", 0x212, 0x4c000840, "ompi_mpi_c_float_complex", 69},
		{"MPI_CXX_FLOAT_COMPLEX", 0x213, 0x4c000834, "ompi_mpi_cxx_cplex", 55},
		{"MPI_DOUBLE", 0x214, 0x4c00080b, "ompi_mpi_double", 46},
		{"MPI_C_DOUBLE_COMPLEX", 0x216, 0x4c001041, "ompi_mpi_c_double_complex", 70},
		{"MPI_CXX_DOUBLE_COMPLEX", 0x217, 0x4c001035, "ompi_mpi_cxx_dblcplex", 56},
		{"MPI_LOGICAL", 0x218, 0x4c00041d, "ompi_mpi_logical", 6},
		{"MPI_INTEGER", 0x219, 0x4c00041b, "ompi_mpi_integer", 7},
		{"MPI_REAL", 0x21a, 0x4c00041c, "ompi_mpi_real", 13},
		{"MPI_COMPLEX", 0x21b, 0x4c00081e, "ompi_mpi_cplex", 18},
		{"MPI_DOUBLE_PRECISION", 0x21c, 0x4c00081f, "ompi_mpi_dblprec", 17},
		{"MPI_DOUBLE_COMPLEX", 0x21d, 0x4c001022, "ompi_mpi_dblcplex", 22},
		{"MPI_CHARACTER", 0x21e, 0x4c00011a, "ompi_mpi_character", 5},
		{"MPI_LONG_DOUBLE", 0x220, 0x4c00100c, "ompi_mpi_long_double", 47},
		{"MPI_C_LONG_DOUBLE_COMPLEX", 0x224, 0x4c002042, "ompi_mpi_c_long_double_complex", 71},
		{"MPI_CXX_LONG_DOUBLE_COMPLEX", 0x225, 0x4c002036, "ompi_mpi_cxx_ldblcplex", 57},
		{"MPI_FLOAT_INT", 0x228, 0x8c000000, "ompi_mpi_float_int", 48},
		{"MPI_DOUBLE_INT", 0x229, 0x8c000001, "ompi_mpi_double_int", 49},
		{"MPI_LONG_INT", 0x22a, 0x8c000002, "ompi_mpi_long_int", 51},
		{"MPI_2INT", 0x22b, 0x4c000816, "ompi_mpi_2int", 52},
		{"MPI_SHORT_INT", 0x22c, 0x8c000003, "ompi_mpi_short_int", 53},
		{"MPI_LONG_DOUBLE_INT", 0x22d, 0x8c000004, "ompi_mpi_longdbl_int", 50},
		{"MPI_2REAL", 0x230, 0x4c000821, "ompi_mpi_2real", 23},
		{"MPI_2DOUBLE_PRECISION", 0x231, 0x4c001023, "ompi_mpi_2dblprec", 24},
		{"MPI_2INTEGER", 0x232, 0x4c000820, "ompi_mpi_2integer", 25},
		{"MPI_C_BOOL", 0x238, 0x4c00013f, "ompi_mpi_c_bool", 68},
		{"MPI_CXX_BOOL", 0x239, 0x4c000133, "ompi_mpi_cxx_bool", 54},
		{"MPI_WCHAR", 0x23c, 0x4c00040e, "ompi_mpi_wchar", 33},
		{"MPI_INT8_T", 0x240, 0x4c000137, "ompi_mpi_int8_t", 58},
		{"MPI_UINT8_T", 0x241, 0x4c00013b, "ompi_mpi_uint8_t", 59},
		{"MPI_CHAR", 0x243, 0x4c000101, "ompi_mpi_char", 34},
		{"MPI_SIGNED_CHAR", 0x244, 0x4c000118, "ompi_mpi_signed_char", 36},
		{"MPI_UNSIGNED_CHAR", 0x245, 0x4c000102, "ompi_mpi_unsigned_char", 35},
		{"MPI_BYTE", 0x247, 0x4c00010d, "ompi_mpi_byte", 1},
		{"MPI_INT16_T", 0x248, 0x4c000238, "ompi_mpi_int16_t", 60},
		{"MPI_UINT16_T", 0x249, 0x4c00023c, "ompi_mpi_uint16_t", 61},
		{"MPI_INT32_T", 0x250, 0x4c000439, "ompi_mpi_int32_t", 62},
		{"MPI_UINT32_T", 0x251, 0x4c00043d, "ompi_mpi_uint32_t", 63},
		{"MPI_INT64_T", 0x258, 0x4c00083a, "ompi_mpi_int64_t", 64},
		{"MPI_UINT64_T", 0x259, 0x4c00083e, "ompi_mpi_uint64_t", 65},
		{"MPI_LOGICAL1", 0x2c0, 0x4c000147, "ompi_mpi_logical1", 29},
		{"MPI_INTEGER1", 0x2c1, 0x4c00012d, "ompi_mpi_integer1", 8},
		{"MPI_LOGICAL2", 0x2c8, 0x4c000248, "ompi_mpi_logical2", 30},
		{"MPI_INTEGER2", 0x2c9, 0x4c00022f, "ompi_mpi_integer2", 9},
		{"MPI_REAL2", 0x2ca, 0x4c000226, "", 28},
		{"MPI_LOGICAL4", 0x2d0, 0x4c000449, "ompi_mpi_logical4", 31},
		{"MPI_INTEGER4", 0x2d1, 0x4c000430, "ompi_mpi_integer4", 10},
		{"MPI_REAL4", 0x2d2, 0x4c000427, "ompi_mpi_real4", 14},
		{"MPI_COMPLEX4", 0x2d3, 0x4c00042e, "", 73},
		{"MPI_LOGICAL8", 0x2d8, 0x4c00084a, "ompi_mpi_logical8", 32},
		{"MPI_INTEGER8", 0x2d9, 0x4c000831, "ompi_mpi_integer8", 11},
		{"MPI_REAL8", 0x2da, 0x4c000829, "ompi_mpi_real8", 15},
		{"MPI_COMPLEX8", 0x2db, 0x4c000828, "ompi_mpi_complex8", 19},
		{"MPI_LOGICAL16", 0x2e0, 0x4c00104b, "", Absent},
		{"MPI_INTEGER16", 0x2e1, 0x4c001032, "", 12},
		{"MPI_REAL16", 0x2e2, 0x4c00102b, "ompi_mpi_real16", 16},
		{"MPI_COMPLEX16", 0x2e3, 0x4c00102a, "ompi_mpi_complex16", 20},
		{"MPI_COMPLEX32", 0x2eb, 0x4c00202c, "ompi_mpi_complex32", 21},
		// Extensions. In the first column they take places that the standard leaves free among the types of 2 and 4 bytes.
		{"MPIX_C_FLOAT16", 0x24a, 0x4c000246, "ompi_mpi_short_float", 74},
		{"MPIX_BFLOAT16", 0x24e, 0x4c00024c, "", Absent},
		{"MPIX_C_SHORT_FLOAT_COMPLEX", 0x253, Absent, "ompi_mpi_c_short_float_complex", 75},
		{"MPIX_CXX_SHORT_FLOAT_COMPLEX", 0x257, Absent, "ompi_mpi_cxx_sfltcplex", 76},
		{"MPI_LB", Absent, 0x4c000010, "ompi_mpi_lb", 4},
		{"MPI_UB", Absent, 0x4c000011, "ompi_mpi_ub", 3},
	}}
)

// Synonyms maps a second name of a handle to its first.
var Synonyms = [][2]string{
	{"MPI_LONG_LONG_INT", "MPI_LONG_LONG"}, {"MPI_C_COMPLEX", "MPI_C_FLOAT_COMPLEX"}, {"MPIX_SHORT_FLOAT", "MPIX_C_FLOAT16"},
}
