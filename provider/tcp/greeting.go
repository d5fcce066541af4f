package tcp

import (
	"crypto/hmac"
	"crypto/sha256"

	"mpigo/internal/tool"
)

// A connection opens with the caller's hello and the answer to it:
//
//	hello    version (8 bytes), caller (12), callee (12), nonce (16), proof (32)
//	answer   verdict (1), proof (32)
//
// A proof is an HMAC under the secret of the callee's job, which itself never crosses the wire;
// the answer's covers the hello too. A hello is good for one pair of processes, which connect
// once, so a copy of it gains nothing afterwards. The caller need not wait for the answer before
// it sends records, but keeps them until then, in case they must go another way.
const (
	version      = "mpigo/1\n"
	probeVersion = "mpigo/1?" // of a hello that wants only the answer
	proofSize    = sha256.Size
	nonceSize    = 16
	helloSize    = len(version) + 2*idSize + nonceSize + proofSize
	answerSize   = 1 + proofSize
)

type verdict byte

const (
	welcome verdict = iota + 1
	crossed         // another connection serves this pair, or soon will
)

func (s Secret) sign(purpose string, message []byte) []byte {
	mac := hmac.New(sha256.New, s[:])
	mac.Write([]byte(purpose))
	mac.Write(message)
	return mac.Sum(nil)
}

func newHello(version string, from ID, to Card) []byte {
	hello := append(to.ID.append(from.append([]byte(version))), tool.RandomBytes(nonceSize)...)
	return append(hello, to.Secret.sign("hello", hello)...)
}

// checkHello returns who sent a whole hello, if it proves the secret and is meant for self.
func checkHello(hello []byte, self Card) (from ID, ok bool) {
	signed, proof := hello[:helloSize-proofSize], hello[helloSize-proofSize:]
	opening := string(signed[:len(version)])
	if !hmac.Equal(proof, self.Secret.sign("hello", signed)) || opening != version && opening != probeVersion {
		return ID{}, false
	}
	ids := signed[len(version):]
	return idAt(ids), idAt(ids[idSize:]) == self.ID
}

func newAnswer(v verdict, hello []byte, secret Secret) []byte {
	return append([]byte{byte(v)}, secret.sign("answer"+string(rune(v)), hello)...)
}

func checkAnswer(answer, hello []byte, secret Secret) (v verdict, ok bool) {
	v = verdict(answer[0])
	return v, hmac.Equal(answer, newAnswer(v, hello, secret))
}
