package store

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"
)

// dotenvFormat is sops's own dialect: no quotes, and \n for a line break.
type dotenvFormat struct{}

// dotenvMAC starts a line that every file of this format has.
const dotenvMAC = "\nsops_mac="

// withoutLineEnd takes off the CR that sops leaves in each value of a CRLF .env. Binary data keeps its last byte.
func withoutLineEnd(value string) string {
	text, ok := strings.CutSuffix(value, "\r")
	if ok && utf8.ValidString(text) && !strings.ContainsFunc(text, isBinary) {
		return text
	}
	return value
}

func isBinary(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

func (dotenvFormat) parse(text string) (sops.TreeBranches, error) {
	if strings.Count(text, "\n") > maxItems {
		return nil, errTooComplex
	}
	var branch sops.TreeBranch
	for i, line := range strings.Split(text, "\n") {
		if comment, ok := strings.CutPrefix(line, "#"); ok {
			branch = append(branch, sops.TreeItem{Key: sops.Comment{Value: comment}})
		} else if key, value, ok := strings.Cut(line, "="); ok {
			branch = append(branch, sops.TreeItem{Key: key, Value: strings.ReplaceAll(value, `\n`, "\n")})
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("line %d is not NAME=VALUE", i+1)
		}
	}
	return sops.TreeBranches{branch}, nil
}

func (dotenvFormat) emit(branches sops.TreeBranches) (string, error) {
	var text strings.Builder
	for _, item := range branches[0] {
		if comment, ok := item.Key.(sops.Comment); ok {
			fmt.Fprintf(&text, "#%s\n", comment.Value)
		} else {
			fmt.Fprintf(&text, "%s=%s\n", item.Key, strings.ReplaceAll(stores.ValToString(item.Value), "\n", `\n`))
		}
	}
	return text.String(), nil
}
