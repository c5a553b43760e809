package store

import (
	"fmt"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"
)

// dotenvFormat is sops's own dialect: no quotes, and \n for a line break.
type dotenvFormat struct{}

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
