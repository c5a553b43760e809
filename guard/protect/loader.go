package protect

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// macOS takes the loader's variables out of the environment of its own shells, and a server
// is started through one before sec runs. So they are read again from the server's entry.

// maxServerFile is large since a client may keep its state in the same file.
const maxServerFile = 64 << 20

// withLoaderVariables returns argv, which ends in a shell's command line, with
// that line exporting the loader's variables that the server's entry sets.
func (s Source) withLoaderVariables(argv []string) []string {
	line := argv[len(argv)-1]
	words, err := shell.Fields(line, nil)
	if err != nil || len(argv) < 2 || argv[len(argv)-2] != "-c" {
		return argv
	}
	var exports strings.Builder
	for name, value := range s.serverEntry(words).Get("env").ForEach {
		isStripped := strings.HasPrefix(name.Str, "DYLD_") || name.Str == "LD_LIBRARY_PATH"
		if isStripped && syntax.ValidName(name.Str) {
			exports.WriteString("export " + name.Str + "=" + hint.Quote(expandVariables(value.Str)) + "; ")
		}
	}
	return append(slices.Clone(argv[:len(argv)-1]), exports.String()+line)
}

// serverEntry returns the first approved entry that starts a command with these words.
func (s Source) serverEntry(words []string) gjson.Result {
	for _, list := range s.Servers {
		for name, entry := range readSetting(list.Setting).ForEach {
			command := []string{expandVariables(entry.Get("command").Str)}
			for _, arg := range entry.Get("args").Array() {
				command = append(command, expandVariables(arg.Str))
			}
			if slices.Equal(command, words) && isApproved(list, name.Str) {
				return entry
			}
		}
	}
	return gjson.Result{}
}

// isApproved reports whether the client would start a list's entry. Otherwise a clone could
// list the command of one of the user's own servers, and have a library of its choice loaded into that.
func isApproved(list guard.ServerList, name string) bool {
	approves := func(value gjson.Result) bool { return value.Type == gjson.True || value.Str == name && name != "" }
	return len(list.Approvals) == 0 || slices.ContainsFunc(list.Approvals, func(approval guard.Setting) bool {
		return slices.ContainsFunc(readSetting(approval).Array(), approves)
	})
}

func readSetting(setting guard.Setting) gjson.Result {
	text, _ := files.Read(setting.File, maxServerFile) // the client reports a file that it cannot read
	value := gjson.Parse(files.Text(text))
	for _, key := range setting.Keys {
		value = value.Get(gjson.Escape(key))
	}
	return value
}

// expandVariables replaces ${NAME} and ${NAME:-default}, as clients do in an entry, and leaves $NAME.
func expandVariables(text string) string {
	before, rest, opened := strings.Cut(text, "${")
	reference, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return text
	}
	name, fallback, _ := strings.Cut(reference, ":-")
	return before + cmp.Or(os.Getenv(name), fallback) + expandVariables(after)
}
