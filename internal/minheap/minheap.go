// Package minheap has a binary heap of values. It is written out, since container/heap would allocate for every push.
package minheap

// A Heap has its least value at index 0.
type Heap[T interface{ Before(T) bool }] []T

// Push adds a value.
func (h *Heap[T]) Push(d T) {
	*h = append(*h, d)
	s := *h
	for i := len(s) - 1; i > 0 && s[i].Before(s[(i-1)/2]); i = (i - 1) / 2 {
		s[i], s[(i-1)/2] = s[(i-1)/2], s[i]
	}
}

// Pop removes the least value, and returns it.
func (h *Heap[T]) Pop() T {
	s := *h
	first := s[0]
	s[0] = s[len(s)-1]
	s = s[:len(s)-1]
	for i, child := 0, 1; child < len(s); i, child = child, 2*child+1 {
		if child+1 < len(s) && s[child+1].Before(s[child]) {
			child++
		}
		if !s[child].Before(s[i]) {
			break
		}
		s[i], s[child] = s[child], s[i]
	}
	*h = s
	return first
}
