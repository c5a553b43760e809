package store

import (
	"crypto/rand"
	"strings"

	"github.com/getsops/sops/v3"
)

// longCiphertext is the length from which a value is kept from the YAML library, which reads a character at a time.
const longCiphertext = 4096

// parseLongYAML is parseYAML with a short stand-in for each long ciphertext that ends a line.
func parseLongYAML(text string, linesBefore int) (sops.TreeBranches, error) {
	aside := map[string]string{}
	var short strings.Builder
	for line := range strings.Lines(text) {
		if at := strings.Index(line, " "+ciphertextPrefix) + 1; at > 0 && len(line)-at >= longCiphertext {
			if value := strings.TrimSuffix(line[at:], "\n"); isPlainCiphertext(value) {
				standIn := ciphertextPrefix + rand.Text() + "]"
				aside[standIn], line = value, line[:at]+standIn+"\n"
			}
		}
		short.WriteString(line)
	}
	branches, err := parseYAML(short.String(), linesBefore)
	for _, branch := range branches {
		putBack(branch, aside)
	}
	if len(aside) > 0 {
		return parseYAML(text, linesBefore) // one was no whole value, but part of a comment or of other text
	}
	return branches, err
}

// putBack replaces the stand-ins in a tree, and takes them out of aside.
func putBack(tree any, aside map[string]string) any {
	switch tree := tree.(type) {
	case sops.TreeBranch:
		for i := range tree {
			tree[i].Value = putBack(tree[i].Value, aside)
		}
	case []any:
		for i := range tree {
			tree[i] = putBack(tree[i], aside)
		}
	case string:
		if value, ok := aside[tree]; ok {
			delete(aside, tree)
			return value
		}
	}
	return tree
}
