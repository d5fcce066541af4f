// The spellings without an underscore, for libmpifort_abi; ../fortran.mk lists them. libmpi.so must not have
// them, since C programs use such names for functions of their own.
//
// The dynamic linker resolves each to the procedure itself, so a predefined callback keeps its one address.
#define BARE_NAME(name) \
    void name##_(void); \
    static void (*find_##name(void))(void) { return name##_; } \
    void name(void) __attribute__((ifunc("find_" #name)));
