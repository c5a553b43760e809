package dotenv

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sec/sec/internal/files"
)

const maxFileSize = 32 << 20

// Read is Parse for a file or a pipe, in UTF-8 or UTF-16. Its error names the line, if there is one to blame.
func Read(r io.Reader) ([]Entry, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", maxFileSize>>20)
	}
	text := files.Text(data)
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")
	}
	entries, err := Parse(text)
	if fault, ok := errors.AsType[SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", fault.Line, err)
	}
	return entries, nil
}
