package host

// #include "sent.h"
// struct mpigo_sent mpigo_sent;
// static struct mpigo_sent *sent(void) { return &mpigo_sent; }
import "C"

var sent = C.sent()

// A StatusField is four bytes of a status.
type StatusField struct{ Offset, Value uintptr }

// KnowsSent reports whether C can end such waits.
func KnowsSent() bool { return sent.handle != 0 }

// ForgetSent sends every wait to Go until the next DescribeSent.
func ForgetSent() { sent.handle = 0 }

// DescribeSent tells C what a wait for the handle of finished sends leaves in its arguments; see sent.h.
func DescribeSent(handle, null, statusIgnore, statusSize uintptr, status [C.MPIGO_STATUS_FIELDS]StatusField) {
	for i, f := range status {
		sent.status[i] = C.struct_mpigo_field{C.uint32_t(f.Offset), C.int32_t(f.Value)}
	}
	sent.status_ignore, sent.status_size = C.word(statusIgnore), C.word(statusSize)
	sent.null, sent.handle = C.word(null), C.word(handle)
}
