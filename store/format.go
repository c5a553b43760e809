package store

import (
	"path/filepath"
	"strings"

	"github.com/getsops/sops/v3"

	"github.com/sec/sec/internal/files"
)

// A format maps text to sops's tree and back. sops has its own, but they link
// in the S3 and GCS clients, whose start-up every hook would pay for.
type format interface {
	parse(text string) (sops.TreeBranches, error)
	emit(branches sops.TreeBranches) (string, error)
}

// A layout is how a file is spelled, which a write keeps.
type layout struct {
	format
	crlf bool
}

// cleanText takes off what editors and git add to a file.
func cleanText(text string) (clean string, crlf bool) {
	text = strings.TrimPrefix(text, files.ByteOrderMark)
	// sops reads the CR of a CRLF .env as part of the value, under the MAC, and ends its own lines in LF.
	if _, rest, isDotenv := strings.Cut(text, dotenvMAC); isDotenv {
		if line, _, _ := strings.Cut(rest, "\n"); !strings.HasSuffix(line, "\r") {
			return text, false
		}
	}
	clean = strings.ReplaceAll(text, "\r\n", "\n")
	return clean, len(clean) < len(text)
}

// formatOf goes by content: git hands over files without their names.
func formatOf(text string) format {
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return jsonFormat{indentAfter(text, "{\n")}
	case strings.Contains(text, dotenvMAC):
		return dotenvFormat{}
	}
	return yamlFormat{len(indentAfter(text, "sops:\n"))}
}

// indentAfter returns the indentation of the line after the first line that is exactly line.
func indentAfter(text, line string) string {
	rest, ok := strings.CutPrefix(text, line)
	if !ok {
		_, rest, _ = strings.Cut(text, "\n"+line)
	}
	return rest[:min(8, len(rest)-len(strings.TrimLeft(rest, " \t")))]
}

// formatFor chooses the format of a new file by its ending, as sops does.
func formatFor(path string) format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return jsonFormat{"\t"}
	case ".env":
		return dotenvFormat{}
	}
	return yamlFormat{}
}
