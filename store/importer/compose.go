package importer

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// Docker Compose gives a container what a service's env_file has, and no other variable. But for a line
// that is only a name, it passes on its own. So a move leaves the names in a file that Compose reads.
// It leaves none elsewhere, since a shell that sources the file would take each for a command.

// passThrough returns the line that gets a moved entry to a container from the variable called name.
func (e entry) passThrough(name, lineEnd string) string {
	line := e.path
	if name != e.path {
		line += "=${" + name + "}"
	}
	if e.exported {
		line = "export " + line
	}
	return line + lineEnd // Compose misreads a last name that has none
}

// Bounds on the search for compose files.
const (
	maxComposeSize = 1 << 20
	maxVisited     = 200_000
)

// composeFileFor returns a file in which an env_file names the file at path, or "".
func composeFileFor(path string) (found string) {
	path, _ = filepath.Abs(path)
	project, visited := paths.Project(filepath.Dir(path)), 0
	for _, dir := range paths.Upward(filepath.Dir(path)) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if file := filepath.Join(dir, entry.Name()); namesEnvFile(file, path, project) {
				return file
			}
		}
	}
	if paths.Within(project, paths.Resolved(paths.Home())) {
		return "" // no project, and far too much to walk
	}
	_ = filepath.WalkDir(project, func(file string, entry fs.DirEntry, _ error) error {
		switch visited++; {
		case entry == nil, visited > maxVisited:
			return filepath.SkipAll
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "vendor", ".venv"}, entry.Name()):
			return filepath.SkipDir
		case namesEnvFile(file, path, project):
			found = file
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// namesEnvFile goes by content, as `compose -f` takes a file of any name.
func namesEnvFile(file, envFile, project string) bool {
	if ending := filepath.Ext(file); ending != ".yaml" && ending != ".yml" {
		return false
	}
	text, err := files.Read(file, maxComposeSize)
	var root yaml.Node
	if err != nil || !bytes.Contains(text, []byte("env_file")) || yaml.Unmarshal(text, &root) != nil {
		return false
	}
	return slices.ContainsFunc(envFilesIn(&root), func(named string) bool {
		if strings.Contains(named, "$") {
			return mayExpandTo(named, filepath.Base(envFile))
		}
		if named = paths.Expand(named); filepath.IsAbs(named) {
			return paths.SameFile(named, envFile)
		}
		if beside := filepath.Join(filepath.Dir(file), named); files.Exists(beside) {
			return paths.SameFile(beside, envFile)
		}
		// With --project-directory or several -f, the path starts elsewhere.
		return paths.SameFile(filepath.Join(project, named), envFile)
	})
}

// mayExpandTo reports whether a path with variables in it, such as .env.${STAGE}, could end in the file's name.
func mayExpandTo(named, name string) bool {
	pattern := os.Expand(named, func(string) string { return "*" })
	ok, _ := filepath.Match(filepath.Base(pattern), name)
	return ok
}

// envFilesIn returns the paths under each env_file key of a tree.
func envFilesIn(node *yaml.Node) (found []string) {
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 0 || node.Content[i-1].Value != "env_file" {
			found = append(found, envFilesIn(child)...)
			continue
		}
		var value any
		_ = child.Decode(&value) // which follows aliases
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, item := range list {
			if long, ok := item.(map[string]any); ok {
				item = long["path"]
			}
			if path, ok := item.(string); ok {
				found = append(found, path)
			}
		}
	}
	return found
}
