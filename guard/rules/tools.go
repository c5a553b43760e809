package rules

import (
	"strings"
)

func (j *judge) readTool(call Call) {
	path := j.absolute(call.Path)
	if form, ok := j.secretFile(path, true); ok {
		j.record(j.fileSecret(path, readSecretFileTool, form).leak)
	}
}

func (j *judge) searchTool(call Call) {
	s := search{
		pattern: call.Pattern, rule: readSecretFileTool,
		onDisk: true, recursive: true, context: true, hidden: true,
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
	old, err := readSmall(path)
	j.editAgentSettings(path, call)
	j.editStartupFile(path, old, call.Content)
	j.touch(path)
	j.checkSync(path)
	if call.Kind == Edit || err != nil || !strings.HasPrefix(call.Content, old) {
		j.replace(path, replacing)
	}
}
