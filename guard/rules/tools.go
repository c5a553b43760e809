package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
)

func (j *judge) readTool(call Call) {
	path := j.absolute(call.Path)
	if form, ok := j.secretFile(path, true); ok {
		j.record(j.fileSecret(path, readSecretFileTool, form).leak)
	}
}

func (j *judge) searchTool(call Call) {
	s := search{
		lineTest: lineTest{pattern: call.Pattern}, rule: readSecretFileTool,
		onDisk: true, recursive: true, context: !call.MatchesOnly, hidden: true,
	}
	for glob := range strings.FieldsSeq(call.Glob) {
		before, rest, _ := strings.Cut(glob, "{")
		choices, after, _ := strings.Cut(rest, "}")
		for choice := range strings.SplitSeq(choices, ",") {
			s.addGlob(before + choice + after)
		}
	}
	j.Show(j.found(s, j.absolute(call.Path)))
}

func (j *judge) writeTool(call Call) {
	path := j.absolute(call.Path)
	before, after := j.versions(path, call)
	j.editAgentSettings(path, before, after)
	j.editStartupFile(path, before, after)
	j.touch(path)
	j.checkSync(path)
	if appends := call.Kind == Write && before != "" && strings.HasPrefix(after, before); !appends {
		j.replace(path, replacing)
	}
}

// versions returns the text of a file before and after a call, with the earlier calls' changes in it.
// For an edit whose old text is not there, which a client may match more loosely, it returns the two pieces.
func (j *judge) versions(path string, call Call) (before, after string) {
	before, edited := j.edited[path]
	if !edited {
		before, _ = readSmall(path)
	}
	switch {
	case call.Kind == Write:
		after = call.Content
	case call.Old == "" || !strings.Contains(before, call.Old):
		return call.Old, call.Content
	case strings.Count(before, call.Old)*len(call.Content) > shell.MaxSize:
		return call.Old, call.Content
	default:
		after = strings.ReplaceAll(before, call.Old, call.Content)
	}
	j.edited[path] = after
	return before, after
}
