/* Takes the Go runtime's constructor out of .init_array, so that host/start.c can run it at
   the first MPI call and a process that never calls MPI never starts Go. */
SECTIONS {
    .go_init_array : {
        PROVIDE_HIDDEN(mpigo_go_constructors = .);
        KEEP(*go.o(.init_array))
        PROVIDE_HIDDEN(mpigo_go_constructors_end = .);
    }
    /* It names a script by a path that -trimpath has cut, so gdb would warn at every start. */
    /DISCARD/ : { *(.debug_gdb_scripts) }
}
INSERT BEFORE .init_array;
