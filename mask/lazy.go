package mask

import "sync/atomic"

// A lazy is a table that is built when it is first needed. Unlike sync.OnceValue it costs an inner loop no call.
type lazy[T any] struct {
	fill  func(*T)
	table atomic.Pointer[T]
}

func (l *lazy[T]) get() *T {
	if table := l.table.Load(); table != nil {
		return table
	}
	return l.build()
}

// build may run on two cores at once, with the same result.
func (l *lazy[T]) build() *T {
	table := new(T)
	l.fill(table)
	l.table.Store(table)
	return table
}
