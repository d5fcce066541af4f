package launch

import (
	"encoding/base64"
	"fmt"

	"mpigo/internal/boot/pmi"
)

// serve answers the PMI requests that some more bytes from a rank complete.
func (j *job) serve(r *rank, data []byte) {
	requests, err := r.requests.Feed(data)
	for _, request := range requests {
		if reply := j.answer(r, request); reply != "" {
			r.reply("cmd=" + reply)
		}
	}
	if err != nil {
		j.fail(1, "%v wrote to the descriptor in PMI_FD: %v", r, err)
	}
}

// answer returns "" if the reply comes later, or never.
func (j *job) answer(r *rank, request pmi.Line) string {
	w := r.world
	if request["mcmd"] == "spawn" {
		return j.spawn(r, request)
	}
	switch command := request["cmd"]; command {
	case "init":
		if request.Int("pmi_version", 1) != 1 {
			return "response_to_init pmi_version=1 pmi_subversion=1 rc=-1"
		}
		r.joined, r.left, r.awaitsDeaths = true, false, false
		r.programs++
		return "response_to_init pmi_version=1 pmi_subversion=1 rc=0"
	case "get_maxes":
		return fmt.Sprintf("maxes kvsname_max=256 keylen_max=%d vallen_max=%d", pmi.MaxKey, pmi.MaxValue)
	case "get_my_kvsname":
		return "my_kvsname kvsname=" + w.name
	case "get_appnum":
		r.reportsWaits = request[pmi.ReportsWaits] != ""
		j.tellOfDeparture(r)
		return fmt.Sprint("appnum appnum=", r.app)
	case "get_universe_size":
		return fmt.Sprint("universe_size size=", j.universeSize(w))
	case "put":
		w.values[request["key"]] = request["value"]
		return "put_result rc=0 msg=success"
	case "get":
		if value, ok := w.values[request["key"]]; ok {
			return "get_result rc=0 msg=success value=" + value
		}
		return "get_result rc=-1 msg=key_not_found value=unknown"
	case "barrier_in":
		j.enterBarrier(r)
	case "get_secret":
		return "secret value=" + base64.RawURLEncoding.EncodeToString(r.roster().secret)
	case "get_census":
		return "census value=" + base64.RawURLEncoding.EncodeToString(r.roster().censusFor(r))
	case "reach":
		return j.reach(r, request)
	case "count_reached":
		return fmt.Sprint("reached count=", j.countReached(r, request))
	case "publish_name", "unpublish_name", "lookup_name":
		return j.serveName(command, request["service"], request["port"])
	case "check_spawn":
		return j.checkSpawn(r, request["key"], request["value"])
	case "fate":
		return "fate_result fate=" + j.fateOf(w, request.Int("rank", -1))
	case "waiting":
		return fmt.Sprint("waiting_result released=", j.handleWaitReport(r, request))
	case "await_deaths":
		j.awaitDeaths(r, request)
	case "out_of_reach":
		j.handleUnreachable(r, request)
		return "out_of_reach_result rc=0"
	case "abort":
		j.aborted(r, request.Int("exitcode", 1))
	case "finalize":
		r.left = true
		return "finalize_ack"
	default:
		return "error rc=-1 msg=unknown_command"
	}
	return ""
}

func (j *job) enterBarrier(r *rank) {
	w := r.world
	w.inBarrier = append(w.inBarrier, r)
	if len(w.inBarrier) < len(w.ranks) {
		j.checkBarrier(w)
		return
	}
	for _, waiting := range w.inBarrier {
		waiting.reply("cmd=barrier_out")
	}
	w.inBarrier = nil
}

// serveName keeps one directory for all the worlds of the job.
func (j *job) serveName(command, service, port string) string {
	known, exists := j.names[service]
	switch {
	case command == "publish_name" && exists:
		return "publish_result rc=1 msg=key_already_present"
	case command == "publish_name":
		j.names[service] = port
		return "publish_result info=ok rc=0 msg=success"
	case command == "lookup_name" && exists:
		return "lookup_result port=" + known + " info=ok rc=0 msg=success"
	case command == "lookup_name":
		return "lookup_result rc=1 msg=service_not_found"
	case exists:
		delete(j.names, service)
		return "unpublish_result info=ok rc=0 msg=success"
	}
	return "unpublish_result rc=1 msg=service_not_found"
}
