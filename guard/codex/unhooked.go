package codex

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/paths"
)

// sentAlong returns what the client adds to a prompt in dir, and shows to no hook.
func sentAlong(dir, prompt, transcript string) []guard.Exposure {
	folders := paths.Upward(dir)
	names, sent := []string{"AGENTS.override.md", "AGENTS.md"}, []string(nil)
	for _, folder := range append([]string{configDir()}, folders...) {
		if folder != configDir() {
			folder = filepath.Join(folder, ".codex")
		}
		config, err := agent.ReadSettings(configFile(folder))
		if err != nil {
			continue
		}
		for _, name := range config.Get("project_doc_fallback_filenames").Array() {
			names = append(names, name.Str)
		}
		if path := config.Get("model_instructions_file").Str; path != "" {
			sent = append(sent, guard.Target(rules.Call{Dir: folder, Path: path}))
		}
	}
	for _, folder := range append(folders, configDir()) {
		for _, name := range names {
			// The client takes one file from each folder.
			if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Size() > 0 {
				sent = append(sent, filepath.Join(folder, name))
				break
			}
		}
	}
	sent = append(sent, namedSkills(prompt, folders)...)
	return append(agent.Instructions(sent...), loadedInstructions(transcript))
}

// namedSkills returns the skills that a prompt names with $.
func namedSkills(prompt string, folders []string) []string {
	roots := []string{configDir(), filepath.Join(paths.Home(), ".agents")}
	for _, folder := range folders {
		roots = append(roots, filepath.Join(folder, ".agents"), filepath.Join(folder, ".codex"))
	}
	return agent.Skills(roots, agent.WordsAfter("$", prompt))
}

// transcriptHead is enough for the rows that open a conversation.
const transcriptHead = 512 << 10

// loadedInstructions are those that the conversation began with. It keeps them when the file is mended.
func loadedInstructions(transcript string) guard.Exposure {
	exposure := agent.Instructions("the AGENTS.md that this conversation began with")[0]
	exposure.Text = func() []byte {
		return agent.Rows(transcript, transcriptHead, func(row []byte) bool {
			isUsers := gjson.GetBytes(row, "payload.role").Str == "user"
			return isUsers && bytes.Contains(row, []byte("# AGENTS.md instructions"))
		})
	}
	return exposure
}

// leftBehind returns what may hold a secret when a turn ends. The client records a result before
// a hook replaces it, the lines round a patch, and every prompt that is typed, even a refused one.
func leftBehind(transcript string) []guard.File {
	left := []guard.File{{Path: filepath.Join(configDir(), "history.jsonl")}}
	if filepath.IsAbs(transcript) && filepath.Ext(transcript) == ".jsonl" {
		left = append(left, guard.File{Path: transcript, KnownOnly: true})
	}
	for _, path := range agent.Matching(databases, databaseDir()) {
		left = append(left, guard.File{Path: path, KnownOnly: true, Repeats: true})
	}
	return left
}
