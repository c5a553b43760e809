package files

import "sync"

// A Memo keeps what was last made of each file, for as long as its content is the same.
// The zero value is ready, a nil one keeps nothing, and both are safe for concurrent use.
type Memo[T any] struct{ byPath sync.Map }

type memoEntry[T any] struct {
	content string
	made    T
}

// Recall returns what work makes of the content of the file at path. A failure is not kept.
func Recall[T any, C string | []byte](m *Memo[T], path string, content C, work func() (T, error)) (T, error) {
	if m == nil {
		return work()
	}
	kept, _ := m.byPath.Load(path)
	if entry, ok := kept.(memoEntry[T]); ok && entry.content == string(content) {
		return entry.made, nil
	}
	made, err := work()
	if err == nil {
		m.byPath.Store(path, memoEntry[T]{string(content), made})
	}
	return made, err
}
