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
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

const (
	// maxSavedNotice bounds the text that stands in for an MCP result which went to a file.
	maxSavedNotice = 16 << 10
	// maxCounted is far more than a model takes in.
	maxCounted = 16 << 20
	// usualReadLimit is in tokens. The client guesses 4 UTF-16 units to a token, or 2 in JSON,
	// and has the API count a text once its guess is a quarter of the limit.
	usualReadLimit = 25_000
)

// savedResults returns the files to which the client wrote a large result before the hook ran.
func savedResults(e *guard.Event, transcript string) []guard.File {
	if !isMCP(e.Tool) {
		if path := agent.RareMember(e.Content, "persistedOutputPath").Str; filepath.IsAbs(path) {
			return []guard.File{{Path: path}}
		}
		return nil
	}
	if len(e.Content) > maxSavedNotice {
		return nil
	}
	// A server can write such a notice too, so only the client's own folders count.
	notice := gjson.ParseBytes(e.Content).String()
	roots := []string{filepath.Join(configDir(), "projects") + "/"}
	if filepath.IsAbs(transcript) {
		roots = append(roots, filepath.Dir(transcript)+"/")
	}
	for _, root := range roots {
		_, below, _ := strings.Cut(notice, root)
		folder, file, ok := strings.Cut(below, "tool-results/")
		if end := strings.IndexAny(file, " \n\\\"/"); end >= 0 {
			file = file[:end]
		}
		if below = folder + "tool-results/" + strings.TrimRight(file, ".,)"); ok && filepath.IsLocal(below) {
			return []guard.File{{Path: filepath.Join(root, below)}}
		}
	}
	return nil
}

// leftBehind returns what may still hold a secret when a session ends: what was
// typed or pasted but passed no hook, a refused prompt's row in the transcript,
// and the errors of remote MCP servers in their logs.
func leftBehind(session, transcript string) []guard.File {
	left := agent.FilesBelow(filepath.Join(configDir(), "paste-cache"), time.Time{})
	left = append(left, guard.File{Path: historyFile(), Lock: agent.LockByFolder})
	if filepath.IsAbs(transcript) && filepath.Ext(transcript) == ".jsonl" {
		logs := filepath.Join(cacheDir(), filepath.Base(filepath.Dir(transcript)))
		serversBegan := agent.SessionBegan(session).Add(-time.Minute)
		left = append(left, guard.File{Path: transcript, KnownOnly: true})
		left = append(left, agent.FilesBelow(logs, serversBegan)...)
	}
	return left
}

// tokenCount returns what a Read may send to the API to be counted, which the client does before any hook.
func tokenCount(e *guard.Event) []guard.Exposure {
	path := e.Target()
	extension := strings.ToLower(filepath.Ext(path))
	isMedia := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, extension)
	if e.Call.Kind != rules.Read || isMedia {
		return nil
	}
	first, count := gjson.GetBytes(e.Input, "offset").Int(), gjson.GetBytes(e.Input, "limit").Int()
	counted, err := strconv.Atoi(os.Getenv(readLimitVariable))
	if err != nil || counted <= 0 {
		counted = usualReadLimit
	}
	if extension == ".ipynb" {
		first, count, counted = 0, 0, counted/2
	} else if strings.HasPrefix(extension, ".json") {
		counted /= 2
	}
	return []guard.Exposure{{
		Text: func() []byte {
			text := readLines(path, max(first, 1), count)
			if len(text) < counted || len(utf16.Encode(bytes.Runes(text))) < counted {
				return nil
			}
			return text
		},
		Refusal: func(marker string) rules.Verdict {
			return rules.Verdict{
				Rule: "secret-in-long-read",
				Reason: "these lines hold " + marker +
					", and the client would send so long a text unmasked to have its tokens counted.",
				Advice: "Read under 10 KB at a time, with offset and limit. " +
					"Or print the file with a command, whose output is masked:",
				Instead: "cat " + hint.Quote(path),
			}
		},
	}}
}

// readLines returns count lines from the first on, or all of them if count is not above zero.
func readLines(path string, first, count int64) (text []byte) {
	f, _, err := files.Open(path, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	lines := bufio.NewScanner(io.LimitReader(f, guard.MaxInput))
	lines.Buffer(nil, guard.MaxInput)
	for n := int64(1); len(text) < maxCounted && lines.Scan(); n++ {
		if count > 0 && n-first >= count {
			break
		}
		if n >= first {
			text = append(append(text, lines.Bytes()...), '\n')
		}
	}
	return text
}
