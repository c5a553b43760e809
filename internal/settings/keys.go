package settings

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// maxProjectPatterns bounds what clones add to the cost of every scan.
const maxProjectPatterns = 32

// section reads the top of a file, or the user's settings for one project.
func (f file) section(node *yaml.Node, top bool) {
	var projects []*yaml.Node
	for key, value := range f.pairs(node) {
		switch key.Value {
		case "secret_paths":
			f.into.SecretPaths = append(f.into.SecretPaths, f.globs(value)...)
		case "secret_variables":
			f.variables(value)
		case "refuse_commands":
			f.commands(value)
		case "rules":
			f.rules(value)
		case "shapes":
			f.shapes(value)
		case "allow_paths":
			if f.mayLoosen(key, key.Value) {
				f.into.AllowPaths = append(f.into.AllowPaths, f.globs(value)...)
			}
		case "projects":
			if !top {
				f.problem(key.Line, "projects cannot be nested")
			} else if f.mayLoosen(key, key.Value) {
				projects = append(projects, value)
			}
		default:
			f.unknown(key,
				"secret_paths", "secret_variables", "refuse_commands", "rules", "shapes", "allow_paths", "projects")
		}
	}
	for _, node := range projects { // last, so that they override wherever they stand
		f.projects(node)
	}
}

func (f file) mayLoosen(node *yaml.Node, what string) bool {
	if !f.trusted {
		f.problem(node.Line, "a project can only add protection: %s belongs in %s", what, hint.Printable(UserFile()))
	}
	return f.trusted
}

func (f file) projects(node *yaml.Node) {
	for key, value := range f.pairs(node) {
		one := f
		one.base = filepath.Clean(paths.Expand(key.Value))
		if !filepath.IsAbs(one.base) {
			f.problem(key.Line, "a project's folder starts with / or ~/")
			continue
		}
		if f.project != "" && paths.Within(paths.Resolved(one.base), paths.Resolved(f.project)) {
			one.section(value, false)
			continue
		}
		// Another project's mistakes are reported too; its rules are kept for their names alone.
		one.into = &Settings{Problems: f.into.Problems}
		one.section(value, false)
		f.into.Problems = one.into.Problems
		for _, rule := range one.into.Rules {
			f.into.Rules = append([]Rule{{rule.Name, Deny, rule.Place}}, f.into.Rules...)
		}
	}
}

func (f file) globs(node *yaml.Node) (globs Globs) {
	for _, item := range f.list(node) {
		pattern, ok := f.text(item)
		switch {
		case !ok:
		case !doublestar.ValidatePattern(pattern):
			f.problem(item.Line, "not a valid path pattern")
		case strings.Count(pattern, "{") > 2: // each multiplies the work
			f.problem(item.Line, "a path pattern can have two {…} groups at most")
		default:
			globs = append(globs, newGlobs(f.base, pattern)...)
		}
	}
	return globs
}

func (f file) variables(node *yaml.Node) {
	for _, item := range f.list(node) {
		name, ok := f.text(item)
		if _, err := path.Match(name, ""); err != nil || strings.ContainsAny(name, "=$, ") {
			f.problem(item.Line, "expected one variable's name, such as ACME_LOGIN or ACME_*")
		} else if ok {
			f.into.SecretVariables = append(f.into.SecretVariables, name)
		}
	}
}

func (f file) commands(node *yaml.Node) {
	for _, item := range f.list(node) {
		var line, reason, instead string
		if item.Kind != yaml.MappingNode {
			line, _ = f.text(item)
		} else {
			for key, value := range f.pairs(item) {
				switch key.Value {
				case "command":
					line, _ = f.text(value)
				case "reason":
					reason, _ = f.text(value)
				case "instead":
					instead, _ = f.text(value)
				default:
					f.unknown(key, "command", "reason", "instead")
				}
			}
			if line == "" {
				f.problem(item.Line, "this entry needs a command")
			}
		}
		if line != "" {
			command := Command{strings.Fields(line), hint.Printable(reason), hint.Printable(instead)}
			f.into.RefuseCommands = append(f.into.RefuseCommands, command)
		}
	}
}

func (f file) rules(node *yaml.Node) {
	for key, value := range f.pairs(node) {
		action := Action(strings.ToLower(value.Value))
		if action != Deny && action != Ask && action != Off {
			f.problem(value.Line, "a rule is set to deny, ask or off")
		} else if action == Deny || f.mayLoosen(value, "a rule set to "+string(action)) {
			f.into.Rules = append(f.into.Rules, Rule{key.Value, action, Place{f.path, key.Line}})
		}
	}
}

func (f file) shapes(node *yaml.Node) {
	shapes := &f.into.Shapes
	for key, value := range f.pairs(node) {
		switch key.Value {
		case "email":
			f.toggle(value, &shapes.Email)
		case "phone":
			f.toggle(value, &shapes.Phone)
		case "patterns":
			for name, expr := range f.pairs(value) {
				f.pattern(name, expr)
			}
		case "allow":
			if !f.mayLoosen(key, "an allowed value") {
				continue
			}
			for _, item := range f.list(value) {
				if text, ok := f.text(item); ok {
					shapes.Allow = append(shapes.Allow, text)
				}
			}
		default:
			f.unknown(key, "email", "phone", "patterns", "allow")
		}
	}
}

func (f file) toggle(node *yaml.Node, setting *bool) {
	var on bool
	if node.Decode(&on) != nil {
		f.problem(node.Line, "expected true or false")
	} else if on || f.trusted {
		*setting = on
	}
}

func (f file) pattern(name, node *yaml.Node) {
	expr, ok := f.text(node)
	if !ok {
		return
	}
	if !f.trusted && len(f.into.Shapes.Patterns) >= maxProjectPatterns {
		f.problem(name.Line, "more than %d patterns", maxProjectPatterns)
		return
	}
	compiled, err := regexp.Compile(expr)
	switch {
	case !isPatternName(name.Value):
		f.problem(name.Line, "a pattern's name is up to %d letters, digits, - and _", maxName)
	case err != nil:
		f.problem(node.Line, "not a valid regular expression (RE2 syntax)")
	case compiled.MatchString(""):
		f.problem(node.Line, "this pattern matches the empty text")
	default:
		f.into.Shapes.Patterns = append(f.into.Shapes.Patterns, Pattern{name.Value, expr})
	}
}

// isPatternName reports whether a marker can carry name.
func isPatternName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	return name != "" && len(name) <= maxName && strings.Trim(strings.ToLower(name), allowed) == ""
}
