package workload

import (
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// AppendBagID appends a bag's id, which is unique within its workload.
func (s *Set) AppendBagID(b []byte, bag nodes.BagID) []byte {
	return quantity.AppendInt(b, int64(bag.Number)+1)
}

// HasBags reports whether any workload submits a bag.
func (s *Set) HasBags() bool { return false }
