// The offsets in struct mpigo_resident that the assembly uses. owner.c checks them.
#define RESIDENT_PC 0
#define RESIDENT_SP 8
#define RESIDENT_G 16
#define RESIDENT_G_OFFSET 24
#define RESIDENT_CALLER_FRAME 32
#define RESIDENT_CALLER_G 40
