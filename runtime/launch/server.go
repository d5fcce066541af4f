package launch

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"sync"

	"mpigo/runtime/boot/pmi"
)

// A server answers the PMI requests of one job's ranks.
type server struct {
	ranks int

	mu        sync.Mutex
	values    map[string]string
	inBarrier []io.Writer
}

func newServer(ranks int) *server {
	return &server{ranks: ranks, values: map[string]string{pmi.MappingKey: fmt.Sprintf("(vector,(0,1,%d))", ranks)}}
}

func (s *server) serve(rank io.ReadWriteCloser) {
	defer rank.Close()
	for lines := bufio.NewScanner(rank); lines.Scan(); {
		if reply := s.answer(pmi.Parse(lines.Text()), rank); reply != "" {
			fmt.Fprintf(rank, "cmd=%s\n", reply)
		}
	}
}

func (s *server) answer(request pmi.Line, rank io.Writer) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch request["cmd"] {
	case "init":
		return "response_to_init pmi_version=1 pmi_subversion=1 rc=0"
	case "get_my_kvsname":
		return fmt.Sprint("my_kvsname kvsname=mpigo-", os.Getpid())
	case "get_appnum":
		return "appnum appnum=0"
	case "get_universe_size":
		return fmt.Sprint("universe_size size=", s.ranks)
	case "put":
		s.values[request["key"]] = request["value"]
		return "put_result rc=0"
	case "get":
		if value, ok := s.values[request["key"]]; ok {
			return "get_result rc=0 value=" + value
		}
		return "get_result rc=-1 msg=no_such_key"
	case "barrier_in":
		if s.inBarrier = append(s.inBarrier, rank); len(s.inBarrier) == s.ranks {
			for _, waiting := range s.inBarrier {
				fmt.Fprintln(waiting, "cmd=barrier_out")
			}
			s.inBarrier = nil
		}
	case "finalize":
		return "finalize_ack"
	}
	return ""
}
