//go:build amd64 && !race

package shmem

const storesKeepOrder = true
