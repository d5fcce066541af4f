package host

/*
#define _GNU_SOURCE
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static void unmap_tables(void) {
	const char *base = (const char *)&__ehdr_start;
	const ElfW(Phdr) *segments = (const void *)(base + __ehdr_start.e_phoff);
	size_t page = getpagesize();
	for (int i = __ehdr_start.e_phnum - 1; i >= 0; i--) { // these headers are in the first
		size_t start = (segments[i].p_vaddr + page - 1) & -page, end = (segments[i].p_vaddr + segments[i].p_filesz) & -page;
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags == PF_R && start < end) madvise((void *)(base + start), end - start, MADV_DONTNEED);
	}
}
*/
import "C"

// TrimAfterStart takes the library's read-only tables, 4 MB that are mostly for loading and starting, out of the
// process's resident set, which batch systems count against a job. They stay in the page cache, and come back when read.
func TrimAfterStart() { C.unmap_tables() }
