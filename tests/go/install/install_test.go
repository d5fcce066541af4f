// Package install tries mpigo as a new user would: installed, packaged, under build systems and debuggers.
package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mpigo/internal/tool"
	"mpigo/tests/job"
)

func shell(t *testing.T, dir, script string, args ...string) job.Result {
	t.Helper()
	return job.Command{Args: append([]string{"bash", "-euc", script, "-"}, args...), Dir: dir, Limit: 10 * time.Minute}.Succeed(t)
}

// release leaves in a new folder the tree three times over, installed and then moved, from the tarball
// and from the .deb, beside a user's project. The clone that made them is gone.
const release = `
	root=$1
	mkdir origin
	tar -c -C "$root" --exclude=./build --exclude=./.git . | tar -x --no-same-owner -C origin
	(cd origin && git init -q && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Test)
	git clone -q "file://$PWD/origin" clone
	(umask 077 && make -j2 -C clone install dist DESTDIR="$PWD/stage" PREFIX=/opt/first)
	mv stage/opt/first moved
	mv clone/build/dist/* .
	rm -rf origin clone stage
	mkdir tarball && tar -xzf mpigo-*.tar.gz --strip-components=1 -C tarball
	dpkg-deb -x mpigo_*.deb deb
	cp -R "$root/tests/go/install/testdata/project" .
	cp "$root/examples/external32.c" project
	(cd project && autoconf && chmod -R a+rX .)`

// A user is not root, has no Go, and starts in an empty folder beside the project.
type user struct{ site, prefix string }

func (u user) run(t *testing.T, script string) job.Result {
	t.Helper()
	home, err := os.MkdirTemp(u.site, "home")
	if err != nil || os.Chmod(home, 0o777) != nil {
		t.Fatal(err)
	}
	args := []string{"env", "-i", "PATH=/usr/bin:/bin", "HOME=" + home, "prefix=" + u.prefix, "bash", "-euc", script}
	if os.Getuid() == 0 {
		args = slices.Concat([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, args)
	}
	return job.Command{Args: args, Dir: home, Limit: 5 * time.Minute}.Succeed(t)
}

// A build makes the project's three programs in the current folder.
type build struct{ name, script string }

var everywhere = []build{
	{"wrappers", `"$prefix/bin/mpicc" ../project/external32.c -o external32
		"$prefix/bin/mpicxx" ../project/hello.cpp -o hello-cxx
		"$prefix/bin/mpifort" ../project/hello.f90 -o hello-fortran`},
	{"CMake", `cmake -G Ninja -DMPI_HOME="$prefix" ../project | grep -F "launcher $prefix/bin/mpiexec, mpi_f08 TRUE" && ninja`},
	{"Meson", `(. "$prefix/bin/mpivars.sh" && meson setup . ../project && ninja)`},
}

var once = []build{
	{"Meson by wrappers", `PATH=$prefix/bin:$PATH meson setup -Dmethod=config-tool . ../project && ninja`},
	{"configure", `(PATH=$prefix/bin:$PATH && ../project/configure CC=mpicc CXX=mpicxx FC=mpifort && make)`},
	{"pkg-config", `flags() { PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs "$1"; }
		cc ../project/external32.c $(flags mpi-c) -o external32
		c++ ../project/hello.cpp $(flags mpi-cxx) -o hello-cxx
		gfortran ../project/hello.f90 $(flags mpi-fort) -o hello-fortran`},
}

func (u user) try(t *testing.T, b build) {
	t.Parallel()
	u.run(t, b.script+`
		for program in external32 hello-cxx hello-fortran; do
			ldd $program | grep -F "libmpi_abi.so.1 => $prefix/"
			"$prefix/bin/mpiexec" -n 2 ./$program
		done`).Shows(t, "2 ranks reduced their parts to pi = 3.1415926536", "C++ on 2 ranks of mpigo", "Fortran on 2 ranks of mpigo")
}

func TestInstalledTrees(t *testing.T) {
	t.Parallel()
	site, err := os.MkdirTemp("", "mpigo-install") // another user cannot enter t.TempDir
	if err != nil || os.Chmod(site, 0o755) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(site) })
	shell(t, site, "umask 022"+release, job.Path("."))

	for _, tree := range []string{"moved", "tarball", "deb/usr/lib/mpigo"} {
		for _, b := range everywhere {
			t.Run(tree+"/"+b.name, func(t *testing.T) { user{site, filepath.Join(site, tree)}.try(t, b) })
		}
	}
	u := user{site, filepath.Join(site, "moved")}
	for _, b := range once {
		t.Run(b.name, func(t *testing.T) { u.try(t, b) })
	}
	for name, test := range map[string]func(*testing.T){
		"commands": u.commands, "manual": u.manual, "environment": u.environment, "preload": u.preload, "package": u.debianPackage,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}
}

func (u user) commands(t *testing.T) {
	names, _ := filepath.Glob(u.prefix + "/bin/*")
	for _, name := range names {
		name = filepath.Base(name)
		if name != "mpivars.sh" {
			u.run(t, `cd "$prefix"; bin/`+name+` --help; bin/`+name+` --version; man -M share/man -w `+name).Shows(t, "Usage: ", tool.Version)
		}
	}
}

func (u user) manual(t *testing.T) {
	u.run(t, `. "$prefix/bin/mpivars.sh"; man MPI_Send_c; man mpirun; man -w man`).Shows(t,
		"int MPI_Send(const void *buf, int count,", "integer(kind=MPI_COUNT_KIND), intent(in) :: count", "Input: communicator.", "--bind-to")
	standard, err := os.ReadFile(job.Path("tests/go/api/testdata/standard.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(standard)) {
		if _, err := os.Stat(u.prefix + "/share/man/man3/" + name + ".3"); err != nil {
			t.Error(err)
		}
	}
	if r := u.run(t, `cd "$prefix/share/man"; groff -man -ww -Wbreak -z -Tutf8 man1/* man3/*`); r.Stderr != "" {
		t.Error(r.Stderr)
	}
}

func (u user) environment(t *testing.T) {
	const show = `; echo "$PATH|$LD_LIBRARY_PATH|$MANPATH|$MPI_HOME|$(pkg-config --modversion ompi-c)"`
	want := strings.ReplaceAll("@/bin:/usr/bin:/bin|@/lib|@/share/man:|@|"+tool.Version+"\n", "@", u.prefix)
	for _, sh := range []string{"bash", "dash", "zsh"} {
		u.run(t, `cd "$prefix"; `+sh+` -euc '. bin/mpivars.sh; . bin/mpivars.sh`+show+`'`).Shows(t, want)
	}
	u.run(t, `ln -s "$prefix/share/modulefiles/mpigo" .; set +u; . /usr/share/modules/init/bash; module use "$PWD"; module load mpigo`+show).Shows(t, want)
	u.run(t, `for value in 0 1 2; do . "$prefix/bin/mpivars.sh" -ofi_internal=$value || echo refused; echo $MPIGO_PREFER_BUILT_IN; done`).
		Shows(t, "0\n1\nrefused\n1\n", "-ofi_internal=2: choose 0 or 1")
}

// The installed launcher finds its library, and the stand-in for an MPI that is not installed.
func (u user) preload(t *testing.T) {
	u.run(t, `mpicxx.mpich -fPIC -c ../project/hello.cpp
		c++ hello.o -shared -o libhello.so
		cc -Wl,--no-as-needed,--allow-shlib-undefined "$PWD/libhello.so" "$prefix/lib/mpigo/mpich/libmpi.so.12" -o hello
		"$prefix/bin/mpiexec" -n 2 ./hello`).Shows(t, "C++ on 2 ranks of mpigo")
}

func (u user) debianPackage(t *testing.T) {
	u.run(t, `PATH=$PWD/../deb/usr/bin:$PATH; mpifort.mpigo ../project/hello.f90; mpiexec.mpigo -n 3 ./a.out; dpkg-deb -f ../mpigo_*.deb Depends`).
		Shows(t, "Fortran on 3 ranks of mpigo", "libc6 (>= 2.")
	// No other package can own a file with our name in its path, and none of ours is where the linker looks.
	for path := range strings.Lines(shell(t, u.site, `cd deb; find . ! -type d`).Stdout) {
		if !strings.Contains(path, "mpigo") || strings.Contains(path, ".so") && !strings.HasPrefix(path, "./usr/lib/mpigo/") {
			t.Errorf("the package has %s", path)
		}
	}
}
