package file

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/internal/engine"
	"mpigo/internal/mpierr"
)

// A storage is the operating system's side of a file. Its calls let other threads through the
// gate, retry when a signal interrupts them, and name the file in their errors.
type storage struct {
	name string
	fd   int
	gate *engine.Gate

	local    bool // every access goes through this host's page cache
	nfs      bool
	seenSize int // on NFS: the file had so many bytes, at some time since the last refresh
	stripe   int // in bytes, if the file system tells it
	mappable bool
	pipe     bool // it has no offsets
	dirty    bool // changed since the last sync
}

// driverPrefixes are what other MPIs take before a colon as the kind of file system.
var driverPrefixes = []string{"ufs", "nfs", "xfs", "lustre", "gpfs", "panfs", "pvfs2", "beegfs", "ime", "daos", "quobyte"}

func pathOf(name string) string {
	if prefix, path, found := strings.Cut(name, ":"); found && slices.Contains(driverPrefixes, strings.ToLower(prefix)) {
		return path
	}
	return name
}

// absolute is filepath.Abs without the cleaning, which makes link/../x another file.
func absolute(path string) (string, error) {
	if strings.HasPrefix(path, "/") {
		return path, nil
	}
	here, err := unix.Getwd()
	return here + "/" + path, failure("find the folder of", path, err)
}

var errorClasses = map[unix.Errno]mpierr.Class{
	unix.ENOENT: mpierr.NoSuchFile, unix.EEXIST: mpierr.FileExists,
	unix.ENAMETOOLONG: mpierr.BadFile, unix.ENOTDIR: mpierr.BadFile, unix.EISDIR: mpierr.BadFile, unix.ELOOP: mpierr.BadFile,
	unix.EACCES: mpierr.Access, unix.EPERM: mpierr.Access, unix.EROFS: mpierr.ReadOnly,
	unix.ENOSPC: mpierr.NoSpace, unix.EDQUOT: mpierr.Quota,
	unix.EBUSY: mpierr.FileInUse, unix.ETXTBSY: mpierr.FileInUse,
	unix.ESPIPE: mpierr.UnsupportedOperation, unix.ENOLCK: mpierr.UnsupportedOperation,
	unix.ENOSYS: mpierr.UnsupportedOperation, unix.EOPNOTSUPP: mpierr.UnsupportedOperation,
	unix.EFAULT: mpierr.Buffer, unix.ENOMEM: mpierr.NoMem,
}

func failure(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[unix.Errno](err)
	class, known := errorClasses[errno]
	if !known {
		class = mpierr.IO
	}
	return class.New("cannot %s %q: %w", verb, name, err)
}

// Delete removes a file.
func Delete(name string) error {
	refreshName(pathOf(name))
	return failure("delete", name, unix.Unlink(pathOf(name)))
}

// call makes a system call that may take long.
func (s *storage) call(verb string, system func() error) error {
	var err error
	s.gate.Outside(func() {
		for err = system(); err == unix.EINTR; {
			err = system()
		}
	})
	return failure(verb, s.name, err)
}

func (s *storage) open(mode Mode, permissions uint32) error {
	flags := unix.O_CLOEXEC | unix.O_NOCTTY
	if mode&Create != 0 {
		flags |= unix.O_CREAT
		if mode&Exclusive != 0 {
			flags |= unix.O_EXCL
		}
	}
	open := func(access int) (err error) {
		s.fd, err = openUndelegated(pathOf(s.name), flags|access, permissions)
		s.mappable = access == unix.O_RDWR
		return err
	}
	err := s.call("open", func() error {
		refreshName(pathOf(s.name))
		switch {
		case mode&ReadOnly != 0:
			return open(unix.O_RDONLY)
		case mode&Sequential != 0:
			return open(unix.O_WRONLY)
		}
		// A mapping needs leave to read, even if it is only written.
		err := open(unix.O_RDWR)
		if err == unix.EACCES && mode&WriteOnly != 0 {
			return open(unix.O_WRONLY)
		}
		return err
	})
	if err != nil {
		return err
	}
	return failure("open", s.name, s.classify(mode))
}

func (s *storage) classify(mode Mode) error {
	var stat unix.Stat_t
	if err := unix.Fstat(s.fd, &stat); err != nil {
		return err
	}
	kind := stat.Mode & unix.S_IFMT
	if kind == unix.S_IFDIR {
		return unix.EISDIR
	}
	_, err := unix.Seek(s.fd, 0, unix.SEEK_CUR)
	s.pipe = err == unix.ESPIPE && mode&Sequential != 0
	var system unix.Statfs_t
	if unix.Fstatfs(s.fd, &system) == nil {
		switch system.Type {
		case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
			s.local = true
		case unix.NFS_SUPER_MAGIC:
			s.nfs = kind == unix.S_IFREG
		case lustreMagic:
			s.stripe = s.lustreStripe()
		}
	}
	s.mappable = s.mappable && s.local && kind == unix.S_IFREG
	return s.bypassCache(s.nfs && mode&ReadOnly == 0)
}

func (s *storage) close() error {
	fd := s.fd
	if fd < 0 {
		return nil
	}
	s.fd = -1
	return s.call("close", func() error {
		// Linux has released the descriptor even if it says that it was interrupted.
		if err := unix.Close(fd); err != unix.EINTR {
			return err
		}
		return nil
	})
}

// read fills data from a position, and returns less only at the end of the file or with an error.
func (s *storage) read(data []byte, position int) (done int, err error) {
	if s.nfs {
		data, err = s.withinFile(data, position)
	}
	for n := -1; done < len(data) && n != 0 && err == nil; done += max(n, 0) {
		err = s.callOn(data[done:], true, "read", func() (err error) {
			if s.pipe {
				n, err = unix.Read(s.fd, data[done:])
			} else {
				n, err = unix.Pread(s.fd, data[done:], int64(position+done))
			}
			return err
		})
	}
	return done, err
}

// write stores data at a position, and returns less only with an error.
func (s *storage) write(data []byte, position int) (done int, err error) {
	for n := 0; done < len(data) && err == nil; done += max(n, 0) {
		err = s.callOn(data[done:], false, "write to", func() (err error) {
			if s.pipe {
				n, err = unix.Write(s.fd, data[done:])
			} else {
				n, err = unix.Pwrite(s.fd, data[done:], int64(position+done))
			}
			if n == 0 && err == nil {
				return unix.ENOSPC
			}
			return err
		})
	}
	s.dirty = true
	return done, err
}

// room returns how much a pipe takes or gives without a wait. A step may be made in any call of the program's, which
// must not wait for what the program does next. At the pipe's end, or with an error, the transfer itself says so.
func (s *storage) room(d direction) int {
	const atomicWrite = 4096 // PIPE_BUF
	watched := []unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLIN}}
	if d == writing {
		watched[0].Events = unix.POLLOUT
	}
	if ready, _ := unix.Poll(watched, 0); ready <= 0 {
		return 0
	}
	if d == writing {
		return atomicWrite
	}
	waiting, _ := unix.IoctlGetInt(s.fd, unix.TIOCINQ)
	return max(1, int(int32(waiting)))
}

// patch lets change store some bytes of a range in place, through a mapping, and reports whether
// it could. Unlike reading the range and writing it back, that cannot undo what anybody else
// writes between those bytes, and so needs no lock. last is the new value of the range's last byte.
func (s *storage) patch(position, length int, last []byte, change func(window []byte)) bool {
	if !s.mappable {
		return false
	}
	// Writing extends the file where truncating might shorten it, if another rank got further meanwhile.
	if _, err := s.write(last, position+length-1); err != nil {
		return false
	}
	slack := position % os.Getpagesize()
	mapping, err := unix.Mmap(s.fd, int64(position-slack), slack+length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		s.mappable = false
		return false
	}
	defer unix.Munmap(mapping)
	// This finds a full disk, which a store would meet with a signal.
	if err := s.call("map", func() error { return unix.Madvise(mapping, unix.MADV_POPULATE_WRITE) }); err != nil {
		s.mappable = !errors.Is(err, unix.EINVAL)
		return false
	}
	change(mapping[slack:])
	s.dirty = true // another thread may have synced since the write above
	return true
}

func (s *storage) size() (size int, err error) {
	if s.nfs {
		var stat unix.Statx_t
		err = s.call("measure", func() error { return askServer(s.fd, "", &stat) })
		return int(stat.Size), err
	}
	var stat unix.Stat_t
	err = s.call("measure", func() error { return unix.Fstat(s.fd, &stat) })
	return int(stat.Size), err
}

func (s *storage) truncate(size int) error {
	s.dirty = true
	return s.call("resize", func() error { return unix.Ftruncate(s.fd, int64(size)) })
}

func (s *storage) allocate(size int) error {
	if size == 0 {
		return nil
	}
	s.dirty = true
	err := s.call("reserve space for", func() error { return unix.Fallocate(s.fd, 0, 0, int64(size)) })
	if errors.Is(err, unix.EOPNOTSUPP) {
		return s.rewrite(size)
	}
	return err
}

// rewrite gives the first size bytes storage by writing them, with zeros past the end of the file.
func (s *storage) rewrite(size int) error {
	room := make([]byte, min(size, sieveSize))
	for position := 0; position < size; position += len(room) {
		chunk := room[:min(len(room), size-position)]
		n, err := s.read(chunk, position)
		if err != nil {
			return err
		}
		clear(chunk[n:])
		if _, err := s.write(chunk, position); err != nil {
			return err
		}
	}
	return nil
}

func (s *storage) sync() error {
	if !s.dirty {
		return nil
	}
	s.dirty = false
	err := s.call("sync", func() error { return unix.Fsync(s.fd) })
	if errors.Is(err, unix.EINVAL) {
		return nil // a pipe or a device that keeps nothing
	}
	s.dirty = s.dirty || err != nil
	return err
}

// lock waits for a lock of a kind, or releases it. A length of 0 reaches past the end of the file.
func (s *storage) lock(kind int16, position, length int) error {
	region := unix.Flock_t{Type: kind, Start: int64(position), Len: int64(length)}
	return s.call("take the lock that atomic mode needs on", func() error {
		return unix.FcntlFlock(uintptr(s.fd), unix.F_OFD_SETLKW, &region)
	})
}
