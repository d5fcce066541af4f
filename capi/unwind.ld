/* Puts Go's code last, in the range that the one rule of host/unwind.S covers. Go's own rules go:
   only debuggers read them, and they would lead to the bottom of a goroutine and not to the caller. */
SECTIONS {
    .go_text : {
        KEEP(*(.go_text_start))
        *go.o(.text)
    }
    /DISCARD/ : { *go.o(.debug_frame) }
}
INSERT AFTER .text;

ASSERT(SIZEOF(.go_text) <= mpigo_go_text_reach, "Go's code has outgrown REACH in capi/host/unwind.S")
ASSERT(ADDR(.go_text) + mpigo_go_text_reach <= _end, "REACH in capi/host/unwind.S passes the end of the library")
