package tasks

// takeFirst removes the head of a queue, and keeps the memory of a queue that it empties.
func takeFirst[T any](queue *[]T) (first T) {
	first, (*queue)[0] = (*queue)[0], first
	if len(*queue) == 1 {
		*queue = (*queue)[:0]
	} else {
		*queue = (*queue)[1:]
	}
	return first
}
