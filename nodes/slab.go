package nodes

// A slab hands out values from blocks, so that a record costs no allocation of its own. A block is
// freed only as a whole, so it is for values that are soon done with.
type slab[T any] struct {
	free []T
}

func (s *slab[T]) many(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, 128))
	}
	values := s.free[:n:n]
	s.free = s.free[n:]
	return values
}

func (s *slab[T]) one() *T { return &s.many(1)[0] }

// clone returns a copy of some values, or nil if there are none.
func (s *slab[T]) clone(values []T) []T {
	if len(values) == 0 {
		return nil
	}
	copied := s.many(len(values))
	copy(copied, values)
	return copied
}
