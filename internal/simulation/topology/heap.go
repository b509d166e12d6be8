package topology

// A minHeap is a binary heap. It is written out, since container/heap would allocate for every push.
type minHeap[T interface{ Before(T) bool }] []T

func (h *minHeap[T]) push(d T) {
	*h = append(*h, d)
	s := *h
	for i := len(s) - 1; i > 0 && s[i].Before(s[(i-1)/2]); i = (i - 1) / 2 {
		s[i], s[(i-1)/2] = s[(i-1)/2], s[i]
	}
}

func (h *minHeap[T]) pop() T {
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
