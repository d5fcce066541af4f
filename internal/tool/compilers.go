package tool

// The compiler wrappers read these. They are declared here so that a job that inherits them is not warned.
var _ = []*Setting{
	Declare(Setting{Name: "CC", Kind: Text, Default: "cc", Verbosity: UserDetail, Scope: Constant, Help: "The C compiler that mpicc runs."}),
	Declare(Setting{Name: "CXX", Kind: Text, Default: "c++", Verbosity: UserDetail, Scope: Constant, Help: "The C++ compiler that mpicxx runs."}),
	Declare(Setting{Name: "FC", Kind: Text, Default: "gfortran", Verbosity: UserDetail, Scope: Constant, Help: "The Fortran compiler that mpifort runs."}),
}
