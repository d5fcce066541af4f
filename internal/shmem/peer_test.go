package shmem

import "testing"

var peersMemory = []byte("kept")

func TestKernelCopyRefusesAPidOfAnotherNamespace(t *testing.T) {
	first, second := twoRanks(t)
	defer second.Close()
	if err := first.ReadPeer(1, Address(peersMemory), make([]byte, 4)); err == errForeignPid {
		t.Errorf("within one namespace: %v", err)
	}
	second.mailbox(1).pids.Add(1)
	if err := first.WritePeer(1, Address(peersMemory), []byte("lost")); err != errForeignPid || string(peersMemory) != "kept" {
		t.Errorf("got %v and %q", err, peersMemory)
	}
}

func TestExited(t *testing.T) {
	first, second := twoRanks(t)
	if first.Exited(1) {
		t.Error("a rank that is there has exited")
	}
	second.Close()
	if !first.Exited(1) {
		t.Error("a rank that has left has not exited")
	}
}
