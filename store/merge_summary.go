package store

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/sec/sec/internal/hint"
)

// Summary returns what `git diff` shows in place of the store at path: a line for
// each name, with a fingerprint that changes when the value does, and one for each
// recipient. It never fails, as git would then show nothing at all.
//
// A fingerprint is keyed by the user's age key, so it says nothing of the value
// and stays the same through a rotation. Without access it is of the ciphertext.
func Summary(path string, keys *Keys) string {
	text, _ := readText(path)
	documents, err := parseSides(text)
	if err != nil {
		return fmt.Sprintf("not a valid store (%s)\n", digest(text)[:8])
	}
	var summary strings.Builder
	for _, d := range documents {
		if len(documents) > 1 {
			summary.WriteString("one side of a conflict:\n")
		}
		summary.WriteString(summarize(path, d, keys))
	}
	return summary.String()
}

func summarize(path string, d *document, keys *Keys) string {
	var key []byte
	var lines []string
	fingerprint := func(name, value string) string {
		mac := hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "sec diff\x00%s\x00%s", name, value)
		return fmt.Sprintf("%s: %x\n", name, mac.Sum(nil)[:4])
	}
	o, err := d.outline()
	if err != nil {
		return "not a valid store\n"
	}
	entries := o.entries()
	if private := keys.Private(); len(private) > 0 {
		if p, err := d.unseal(path, keys); err == nil {
			key, entries = private[0].Bytes(), p.entries()
			lines = append(lines, fingerprint("sops data key", string(p.cipher.key)))
		} else if !errors.Is(err, ErrNoKey) {
			lines = append(lines, "sops: this version is damaged\n")
		}
	}
	labels := d.labels()
	for _, key := range d.recipients() {
		recipient := Recipient{Key: hint.Printable(key.ToString()), Name: labels[labelKey(key)]}
		lines = append(lines, fmt.Sprintf("sops recipient: %s\n", recipient))
	}
	lines = append(lines, fmt.Sprintf("sops rule: %s\n", hint.Printable(d.rule())))
	var summary strings.Builder
	for _, e := range entries {
		summary.WriteString(fingerprint(e.Name, e.Value.Reveal()))
		if e.Binding.Bound() {
			fmt.Fprintf(&summary, "%s is bound to: %s\n", e.Name, strings.Join(e.Binding.Hosts, " "))
		}
	}
	return summary.String() + strings.Join(lines, "")
}
