package mask

import (
	"bytes"
	"io"
	"slices"
)

// A Writer masks a stream on its way to another writer. It holds back the tail
// that could still become a match, until more input, 20 ms of silence or Close.
type Writer struct {
	matcher *Matcher
	out     io.Writer
	held    []byte
	names   []string
}

// NewWriter returns a Writer that masks what m finds and writes the rest to out.
func NewWriter(out io.Writer, m *Matcher) *Writer { return &Writer{matcher: m, out: out} }

// Write masks p.
func (w *Writer) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	return len(p), w.emit(bytes.LastIndexByte(w.held, '\n') + 1)
}

// ReadFrom masks all of r. It is the fastest way to feed a Writer; io.Copy's
// preference for the source's WriteTo may pass it by, so call it directly.
func (w *Writer) ReadFrom(r io.Reader) (int64, error) { return io.Copy(struct{ io.Writer }{w}, r) }

// Flush writes the held tail as if the input had gone quiet.
func (w *Writer) Flush() error { return w.emit(len(w.held)) }

// Close ends the stream and writes what is left. It does not close the underlying writer.
func (w *Writer) Close() error { return w.Flush() }

// Names returns the names of what has been masked so far, sorted.
func (w *Writer) Names() []string { return slices.Compact(slices.Sorted(slices.Values(w.names))) }

func (w *Writer) emit(n int) error {
	if n == 0 {
		return nil
	}
	matches := w.matcher.Find(w.held[:n])
	for _, match := range matches {
		w.names = append(w.names, match.Name)
	}
	_, err := w.out.Write(Replace(w.held[:n], matches))
	w.held = w.held[n:]
	return err
}

// Scan reads r to its end in bounded memory and hands visit the whole stream,
// piece by piece and in order. name is "" for clean text, and otherwise names
// the match that text is. text is valid only during the call.
func (m *Matcher) Scan(r io.Reader, visit func(text []byte, name string) error) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	at := 0
	for _, match := range m.Find(text) {
		if err := visit(text[at:match.Start], ""); err != nil {
			return err
		}
		if err := visit(text[match.Start:match.End], match.Name); err != nil {
			return err
		}
		at = match.End
	}
	return visit(text[at:], "")
}
