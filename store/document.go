package store

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"
	"github.com/sec/sec/internal/hint"
)

// Bounds on the work that a stranger's file can ask for.
const (
	maxItems      = 500_000
	maxRecipients = 1000
	// maxMetadataLines is for the dotenv format, which gives each field of a recipient a line.
	maxMetadataLines = 10 * maxRecipients
	maxRuleLength    = 4096
	maxRuleWork      = 500_000_000 // bytes matched times the size of the rule: a few seconds
)

var (
	errTooComplex = errors.New("it has too many parts, or nests them too deeply")
	errNotSOPS    = errors.New("it is not a SOPS file in YAML, JSON or dotenv form")
)

// A document is a SOPS file as it lies on disk: parsed, and still encrypted.
type document struct {
	layout layout
	// roots has a sops.TreeBranch for each YAML document. Other formats have one.
	roots []any
	meta  sops.Metadata
	// written is meta as the file spells it, so that a write disturbs none of it. It is nil once the keys change.
	written sops.TreeBranch
	// ruleSize measures the regular expression that says what is encrypted.
	ruleSize int
}

// parseDocument's errors complete the sentence "the file is damaged: ...".
func parseDocument(text string) (*document, error) {
	text, crlf := cleanText(text)
	d := &document{layout: layout{formatOf(text), crlf}}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	err := contained(func() error {
		branches, err := d.layout.parse(text)
		if err != nil {
			return err
		}
		for i, branch := range branches {
			for _, item := range branch {
				if i == 0 && d.isMetadata(item) {
					d.written = append(d.written, item)
				}
			}
			d.roots = append(d.roots, slices.DeleteFunc(branch, d.isMetadata))
		}
		return d.readMetadata()
	})
	// The advice for a damaged store, to check it out again, would destroy the changes in any other file.
	if err != nil && !strings.Contains(text, ciphertextPrefix) {
		err = hint.With(errNotSOPS,
			"restore it with git if it was one; `sec import FILE` moves the values of a plain file into a store")
	}
	return d, err
}

func (d *document) isDotenv() bool { return d.layout.format == (dotenvFormat{}) }

func (d *document) metadataOptions() stores.MetadataOpts {
	if d.isDotenv() {
		return stores.MetadataOpts{Flatten: stores.MetadataFlattenFull}
	}
	return stores.MetadataOpts{}
}

func (d *document) isReserved(key string) bool {
	if d.isDotenv() {
		return strings.HasPrefix(key, stores.SopsPrefix)
	}
	return key == stores.SopsMetadataKey
}

func (d *document) isMetadata(item sops.TreeItem) bool {
	key, ok := item.Key.(string)
	return ok && d.isReserved(key)
}

func (d *document) readMetadata() (err error) {
	if len(d.written) == 0 {
		return errors.New("its sops section is missing")
	}
	if len(d.written) > maxMetadataLines {
		return errTooComplex
	}
	_, d.meta, err = stores.ExtractMetadata(sops.TreeBranches{slices.Clone(d.written)}, d.metadataOptions())
	if err != nil || d.meta.MessageAuthenticationCode == "" {
		return errors.New("its sops section is malformed or cut short")
	}
	if d.meta.MasterKeyCount() > maxRecipients || len(d.meta.KeyGroups) > maxRecipients {
		return fmt.Errorf("it has more than %d recipients", maxRecipients)
	}
	m := d.meta
	rule := m.EncryptedRegex + m.UnencryptedRegex + m.EncryptedCommentRegex + m.UnencryptedCommentRegex // at most one
	if len(rule) > maxRuleLength {
		return errTooComplex
	}
	d.ruleSize = len(rule)
	// sops takes a rule that does not compile as matching nothing.
	if parsed, err := syntax.Parse(rule, syntax.Perl); err == nil {
		if program, err := syntax.Compile(parsed.Simplify()); err == nil {
			d.ruleSize = max(d.ruleSize, len(program.Inst))
		}
	}
	return nil
}

func (d *document) tree() sops.Tree {
	tree := sops.Tree{Metadata: d.meta}
	for _, root := range d.roots {
		tree.Branches = append(tree.Branches, root.(sops.TreeBranch))
	}
	return tree
}

// text returns the file for a document whose values and MAC are encrypted.
func (d *document) text() (text string, err error) {
	err = contained(func() error {
		if d.written == nil {
			bare := sops.Tree{Metadata: d.meta, Branches: sops.TreeBranches{nil}}
			section, err := stores.SerializeMetadata(bare, d.metadataOptions())
			if err != nil {
				return err
			}
			d.written = section[0]
		}
		d.stamp(d.written)
		branches := d.tree().Branches
		for i := range branches {
			branches[i] = slices.Concat(branches[i], d.written)
		}
		text, err = d.layout.emit(branches)
		return err
	})
	if err != nil {
		return "", errors.New("the store cannot be written in its format")
	}
	if d.layout.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if len(text) > MaxStoreSize {
		return "", fmt.Errorf("the store would be larger than the limit of %d MB", MaxStoreSize>>20)
	}
	return text, nil
}

// stamp brings up to date the two fields that change with every write.
func (d *document) stamp(section sops.TreeBranch) {
	for i, item := range section {
		switch item.Key {
		case stores.SopsMetadataKey:
			if fields, ok := item.Value.(sops.TreeBranch); ok {
				d.stamp(fields)
			}
		case "mac", "sops_mac":
			section[i].Value = d.meta.MessageAuthenticationCode
		case "lastmodified", "sops_lastmodified":
			section[i].Value = d.modified()
		}
	}
}

// modified returns the time of the last write, to which the MAC is bound.
func (d *document) modified() string { return d.meta.LastModified.Format(time.RFC3339) }
