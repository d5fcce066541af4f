package file

import (
	"encoding/binary"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// NFS keeps hosts consistent only from one's close to another's open. In between, its client
// widens a write to the whole cached page, and so undoes what other hosts wrote there, and while
// it has the file open for writing it trusts its cached pages. So a file that may be written does
// without the cache: each access then goes to the server, byte for byte, at any alignment.
//
// Byte-range locks would do too, but cost two more round trips an access, and some mounts have none.
func (s *storage) bypassCache(bypass bool) error {
	flags, err := unix.FcntlInt(uintptr(s.fd), unix.F_GETFL, 0)
	if err != nil || bypass == (flags&unix.O_DIRECT != 0) {
		return err
	}
	_, err = unix.FcntlInt(uintptr(s.fd), unix.F_SETFL, flags^unix.O_DIRECT)
	return err
}

// openUndelegated is open(2). On NFS it has the client ask for no delegation, as O_DIRECT does:
// with one it would trust its cache, and other hosts' first writes would wait until that was recalled.
func openUndelegated(path string, flags int, permissions uint32) (fd int, err error) {
	var system unix.Statfs_t
	if unix.Statfs(folderOf(path)+".", &system) == nil && system.Type == unix.NFS_SUPER_MAGIC {
		fd, err = unix.Open(path, flags|unix.O_DIRECT, permissions)
		if err != unix.EINVAL { // as for a pipe
			return fd, err
		}
	}
	return unix.Open(path, flags, permissions)
}

// folderOf returns a path up to and with its last slash.
func folderOf(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }

// askServer gets a file's attributes, and not from a network file system's cache.
func askServer(folder int, path string, stat *unix.Statx_t) error {
	return unix.Statx(folder, path, unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC, unix.STATX_BASIC_STATS, stat)
}

// withinFile cuts off the part of a read that lies past the end of the file, which NFS would fill with zeros.
func (s *storage) withinFile(data []byte, position int) (_ []byte, err error) {
	if position+len(data) > s.seenSize {
		s.seenSize, err = s.size()
	}
	return data[:min(len(data), max(s.seenSize-position, 0))], err
}

// refresh drops what this host has cached of the file and may no longer hold.
func (s *storage) refresh() {
	if s.local {
		return
	}
	s.seenSize = 0
	s.call("measure", func() error {
		if s.nfs {
			unix.Fadvise(s.fd, 0, 0, unix.FADV_DONTNEED)
		}
		return askServer(s.fd, "", new(unix.Statx_t))
	})
}

// refreshName makes a network file system look a path up anew. Its client remembers that a name was missing,
// or what it stood for, until it sees that the folder has changed. That holds for each name on the way, also behind a link.
func refreshName(path string) {
	const mostLinks = 40 // as the kernel follows
	folder, rest := "./", path
	for links := 0; rest != "" && links <= mostLinks; {
		if rest[0] == '/' {
			folder, rest = "/", strings.TrimLeft(rest, "/")
		}
		if askServer(unix.AT_FDCWD, folder, new(unix.Statx_t)) != nil {
			return
		}
		name, after, _ := strings.Cut(rest, "/")
		rest = strings.TrimLeft(after, "/")
		if target, err := os.Readlink(folder + name); err == nil {
			rest = target + "/" + rest
			links++
		} else {
			folder += name + "/"
		}
	}
}

const lustreMagic = 0x0bd00bd0

// lustreStripe returns the size of the file's stripes, or 0.
func (s *storage) lustreStripe() int {
	layout := make([]byte, 64<<10) // the most that an attribute holds
	n, err := unix.Fgetxattr(s.fd, "lustre.lov", layout)
	if err != nil {
		return 0
	}
	return stripeIn(layout[:n])
}

// stripeIn reads a layout of lustre_user.h: a lov_user_md, or a lov_comp_md_v1 that has one for each
// part of the file. The last part's counts, since that holds most of a large file.
func stripeIn(layout []byte) int {
	const (
		plain, pooled, listed, composite = 0x0bd10bd0, 0x0bd30bd0, 0x0bd50bd0, 0x0bd60bd0

		stripeSizeAt, partCountAt, partsAt, partSize = 24, 14, 32, 48
		partFlagsAt, partLayoutAt                    = 4, 24
		extension                                    = 0x40 // such a part only says how the one before it grows
	)
	if len(layout) < partsAt {
		return 0
	}
	word := func(at int) int { return int(binary.NativeEndian.Uint32(layout[at:])) }
	switch word(0) {
	case plain, pooled, listed:
		return word(stripeSizeAt)
	case composite:
		parts := min(int(binary.NativeEndian.Uint16(layout[partCountAt:])), (len(layout)-partsAt)/partSize)
		for at := partsAt + (parts-1)*partSize; at >= partsAt; at -= partSize {
			if start := word(at + partLayoutAt); word(at+partFlagsAt)&extension == 0 && start >= partsAt && start < len(layout) {
				return stripeIn(layout[start:])
			}
		}
	}
	return 0
}
