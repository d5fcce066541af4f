package mpi

import (
	"context"

	innermpi "mpigo/internal/mpi"
)

// WaitAny completes one of the requests and, unless it is persistent, sets its place to nil.
// The index is Undefined once all are nil or inactive.
func WaitAny(requests []*Request) (index int, status Status, err error) {
	return WaitAnyContext(context.Background(), requests)
}

// WaitAnyContext is WaitAny until the context ends. Then the index is Undefined, and the requests go on.
func WaitAnyContext(ctx context.Context, requests []*Request) (index int, status Status, err error) {
	twins := inwardRequests(requests)
	defer innermpi.ProcessOf(twins...).BeginCall().End()
	index, result, err := innermpi.WaitAnyContext(ctx, twins)
	if index != Undefined {
		requests[index] = (*Request)(twins[index])
	}
	return index, outwardStatus(result), err
}

// Attach allows buffered sends that have not left yet to take this many bytes, or Automatic for any number.
func (s *SendBuffer) Attach(size int) error {
	twin := (*innermpi.SendBuffer)(s)
	defer twin.Process().BeginCall().End()
	return twin.Attach(0, size)
}

// Detach waits until the buffered messages have left, and returns the size that was attached.
func (s *SendBuffer) Detach() (size int) {
	twin := (*innermpi.SendBuffer)(s)
	defer twin.Process().BeginCall().End()
	_, size = twin.Detach()
	return size
}
