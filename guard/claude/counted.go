package claude

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/scrub"
)

const (
	// maxCounted is far more than a model takes in.
	maxCounted = 16 << 20

	// The client sends a file that may be over its limit to the API to be counted, before any
	// hook sees it. Install sets a limit that no attached file comes near, unless the user has one.
	readLimitVariable = "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"
	readLimitKey      = "env." + readLimitVariable
	// ourReadLimit is no round number, so that Uninstall can tell it from the user's.
	ourReadLimit = "600001"
)

// countedFrom is the length, in UTF-16 units, from which the client may have the API count a
// text's tokens: when it guesses at a quarter of its limit, with 4 units to a token or 2 in JSON.
func countedFrom(extension string) int {
	limit, err := strconv.Atoi(os.Getenv(readLimitVariable))
	if err != nil || limit <= 0 {
		limit = 25_000
	}
	if strings.HasPrefix(extension, ".json") || extension == ".ipynb" {
		return limit / 2
	}
	return limit
}

// countedText returns what a Read would send to the API to be counted, which the
// client does before any hook sees the result. Most reads are too short for that.
func countedText(e *guard.Event) []byte {
	extension := strings.ToLower(filepath.Ext(e.Call.Path))
	if e.Call.Kind != rules.Read || slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, extension) {
		return nil
	}
	f, _, err := scrub.Open(e.Target(), os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	first, limit := max(gjson.GetBytes(e.Input, "offset").Int(), 1), gjson.GetBytes(e.Input, "limit").Int()
	if extension == ".ipynb" {
		first, limit = 1, 0
	}
	var text []byte
	lines := bufio.NewScanner(io.LimitReader(f, guard.MaxInput))
	lines.Buffer(nil, guard.MaxInput)
	for n := int64(1); (limit <= 0 || n-first < limit) && len(text) < maxCounted && lines.Scan(); n++ {
		if n >= first {
			text = append(append(text, lines.Bytes()...), '\n')
		}
	}
	if from := countedFrom(extension); len(text) < from || len(utf16.Encode(bytes.Runes(text))) < from {
		return nil
	}
	return text
}
