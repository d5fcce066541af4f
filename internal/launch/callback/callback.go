// Package callback joins mpiexec to agents whose standard input and output it cannot have: those
// of one Slurm step, which share theirs, and those that PBS starts, which have none.
//
// Such an agent calls mpiexec over TLS. Both ends derive one key pair from a secret in their
// environments, and accept only a peer that holds it. The command line has nothing secret.
package callback

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// SecretVariable holds the secret, unless the batch system has one of its own.
const SecretVariable = "MPIEXEC_AGENT_SECRET"

// patience bounds a call, from dialling to the agent's name.
const patience = time.Minute

// tlsConfig serves both ends. The salt sets apart the launchers that share a secret.
func tlsConfig(secret, salt string) (*tls.Config, error) {
	seed := sha256.Sum256([]byte(salt + " " + secret))
	private := ed25519.NewKeyFromSeed(seed[:])
	public := private.Public().(ed25519.PublicKey)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAnyClientCert, InsecureSkipVerify: true, // the key is checked, in place of a chain
		VerifyConnection: func(state tls.ConnectionState) error {
			if !public.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("it does not have the job's secret")
			}
			return nil
		},
	}, err
}

// Call reaches mpiexec. It takes a Listener's Arguments, and then the host's name unless Slurm tells that.
func Call(args []string) (io.ReadWriter, error) {
	if len(args) < 3 {
		return nil, fmt.Errorf("%q does not say how to reach mpiexec", args)
	}
	addresses, variable, salt, name := strings.Split(args[0], ","), args[1], args[2], os.Getenv("SLURMD_NODENAME")
	if len(args) > 3 {
		name = args[3]
	}
	config, err := tlsConfig(os.Getenv(variable), salt)
	if err != nil {
		return nil, err
	}
	os.Unsetenv(SecretVariable)
	conn, err := dialAny(addresses, config)
	if err != nil {
		return nil, fmt.Errorf("%s cannot reach mpiexec; MPIEXEC_PORT_RANGE names the ports that a firewall leaves open: %w", name, err)
	}
	_, err = conn.Write(append([]byte{byte(len(name))}, name...))
	return conn, err
}

// dialAny tries all addresses at once, since some lead nowhere. mpiexec hangs up on the calls that are not used.
func dialAny(addresses []string, config *tls.Config) (net.Conn, error) {
	reached, failed := make(chan net.Conn, len(addresses)), make(chan error, len(addresses))
	for _, address := range addresses {
		go func() {
			if conn, err := tls.DialWithDialer(&net.Dialer{Timeout: patience}, "tcp", address, config); err == nil {
				reached <- conn
			} else {
				failed <- err
			}
		}()
	}
	var failures []error
	for range addresses {
		select {
		case conn := <-reached:
			return conn, nil
		case err := <-failed:
			failures = append(failures, err)
		}
	}
	return nil, errors.Join(failures...)
}
