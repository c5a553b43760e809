package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// Instructions returns the exposures of a prompt, for a client that sends these files along with it
// and shows them to no hook. A file that is missing is passed over.
func Instructions(paths ...string) (exposures []guard.Exposure) {
	for _, path := range paths {
		exposures = append(exposures, guard.Exposure{
			Shapes: true,
			Text: func() []byte {
				text, _ := files.Read(path, maxFile)
				return text
			},
			Refusal: func(marker string) rules.Verdict {
				return rules.Verdict{
					Rule: "secret-in-instructions",
					Reason: "this was held back, because " + hint.Printable(path) + " holds " + marker +
						", and this client would send that file along unmasked.",
					Advice: "Take the value out of the file, give the agent only its name, " +
						"and start the client again.",
				}
			},
		})
	}
	return exposures
}

// History returns the exposure of text that came into a conversation past every hook, such as
// a ! line's output. quit is how the person leaves the client, and resume how they come back.
func History(text func() []byte, shapes bool, quit, resume string) guard.Exposure {
	return guard.Exposure{Text: text, Shapes: shapes, Refusal: func(marker string) rules.Verdict {
		return rules.Verdict{
			Rule: "secret-in-history",
			Reason: "this was held back, because the conversation holds " + marker +
				", which the client would send past every hook.",
			Advice:  "Start afresh with /clear. Or " + quit + ", which masks the saved conversation, and go on with:",
			Instead: resume,
		}
	}}
}

// loadedRule refuses a prompt for a file that the client reads once. [Noting] keeps that up for the whole session.
const loadedRule = "secret-in-loaded-instructions"

// LoadedInstructions is [Instructions] for a client that goes on sending a file as it first read it.
func LoadedInstructions(paths ...string) []guard.Exposure {
	exposures := Instructions(paths...)
	for i, exposure := range exposures {
		exposures[i].Refusal = func(marker string) rules.Verdict {
			refusal := exposure.Refusal(marker)
			refusal.Rule = loadedRule
			return refusal
		}
	}
	return exposures
}

// keepRefusing notes such a refusal at path, and gives it to each later prompt.
func keepRefusing(path string, e *guard.Event, reply *guard.Reply) {
	if reply.Verdict.Rule == loadedRule {
		reply.Degrade(files.WritePrivate(path, nil))
	} else if isPrompt := e.Kind != guard.ToolCall && len(e.Exposures) > 0; isPrompt && files.Exists(path) {
		reply.Outcome, reply.Verdict = guard.Found, rules.Verdict{
			Decision: rules.Deny, Rule: loadedRule, Advice: "Start the client again.",
			Reason: "this was held back, because the client still has the instructions that held a secret.",
		}
	}
}

// WithImports adds to instruction files those that they name as @PATH outside backquotes, and so on.
func WithImports(found []string) []string {
	for i := 0; i < len(found); i++ {
		for _, path := range imports(found[i]) {
			if !slices.ContainsFunc(found, func(seen string) bool { return paths.SameFile(seen, path) }) {
				found = append(found, path)
			}
		}
	}
	return found
}

func imports(path string) (imported []string) {
	text, _ := files.Read(path, maxFile)
	for i, piece := range strings.Split(string(text), "`") {
		if isCode := i%2 == 1; isCode {
			continue
		}
		for word := range strings.FieldsSeq(piece) {
			if name, ok := strings.CutPrefix(word, "@"); ok {
				// A sentence may end after it.
				for _, name := range []string{name, strings.TrimRight(name, ".,;:!?)")} {
					imported = append(imported, guard.Target(rules.Call{Dir: filepath.Dir(path), Path: name}))
				}
			}
		}
	}
	return slices.DeleteFunc(imported, func(path string) bool { return !files.Exists(path) })
}

// WordsAfter returns the names that follow a sign in a prompt, as in $deploy.
func WordsAfter(sign, prompt string) (words []string) {
	endsName := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) && r != '-' && r != '_' }
	for _, after := range strings.Split(prompt, sign)[1:] {
		words = append(words, after[:strings.IndexFunc(after+" ", endsName)])
	}
	return words
}

// Skills returns the texts of the skills with these names, in the folders called skills below the roots.
func Skills(roots, names []string) (found []string) {
	if len(names) == 0 {
		return nil
	}
	for _, root := range roots {
		entries, _ := os.ReadDir(filepath.Join(root, "skills"))
		for _, entry := range entries {
			path := filepath.Join(root, "skills", entry.Name(), "SKILL.md")
			if slices.Contains(names, skillName(path)) {
				found = append(found, path)
			}
		}
	}
	return found
}

// skillName returns the name that a skill gives itself, or else its folder's.
func skillName(path string) string {
	text, _ := files.Read(path, maxFile)
	for line := range strings.Lines(string(text)) {
		if name, ok := strings.CutPrefix(line, "name:"); ok {
			return strings.Trim(name, " \t\r\n\"'")
		}
	}
	return filepath.Base(filepath.Dir(path))
}
