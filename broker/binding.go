package broker

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// A binding follows a value's bytes, so that no other name, marker or checkout gives them out. Each store
// seals its own decisions, the memory keeps those that it has seen, and the latest on the same bytes holds.
type bindings struct {
	latest  map[memory.Print]store.Binding
	lengths map[int]bool
}

// bare is what a binding is on: a newline from a file is no part of a token.
func bare(value string) string { return strings.TrimSpace(value) }

// decisionsIn returns the bindings of a store, as the memory holds them. A weak value's stays
// with its own entry, or a clone could take a common password away from every project.
func decisionsIn(s *store.Store, now memory.Time) (decisions []memory.Decision) {
	for _, entry := range s.Entries {
		if text := bare(entry.Value.Reveal()); entry.Binding.Decided != 0 && !secret.Weak([]byte(text)) {
			decision := memory.Decision{Print: memory.PrintOf(text), Binding: entry.Binding, Seen: now}
			decisions = append(decisions, decision)
		}
	}
	return decisions
}

func bindingsOf(m *memory.Memory, stores ...*store.Store) bindings {
	decisions := m.Decisions()
	for _, s := range stores {
		decisions = append(decisions, decisionsIn(s, 0)...)
	}
	b := bindings{map[memory.Print]store.Binding{}, map[int]bool{}}
	for _, d := range decisions {
		b.latest[d.Print], b.lengths[d.Print.Length] = b.latest[d.Print].Later(d.Binding), true
	}
	return b
}

// of returns the latest decision on a value's bytes.
func (b bindings) of(value string) store.Binding {
	if value = bare(value); b.lengths[len(value)] {
		return b.latest[memory.PrintOf(value)]
	}
	return store.Binding{}
}

func (b bindings) ofEntry(entry store.Entry) store.Binding {
	return entry.Binding.Later(b.of(entry.Value.Reveal()))
}

func (k *Known) bindings() bindings {
	k.mu.Lock()
	defer k.mu.Unlock()
	return bindingsOf(k.memory, k.Stores...)
}

// Hosts returns, by name, the hosts of each value in the store at path that is bound on this machine.
func (k *Known) Hosts(path string) map[string][]string {
	hosts := map[string][]string{}
	for _, s := range k.offer.Bound {
		hosts[s.Name] = textsOf(s.Hosts)
	}
	if s, all := k.opened(path), k.bindings(); s != nil {
		for _, entry := range s.Entries {
			if binding := all.ofEntry(entry); binding.Bound() {
				hosts[entry.Name] = binding.Hosts
			}
		}
	}
	return hosts
}

// HostsOf returns the hosts of the value that a name finds, which has none unless it is bound.
func (k *Known) HostsOf(name string) ([]string, error) {
	if s, isBound := k.servedSecret(name); isBound || slices.Contains(k.offer.Kept, name) {
		return textsOf(s.Hosts), nil
	}
	found, err := k.Lookup(name)
	return k.bindings().ofEntry(found.Entry).Hosts, err
}

// secretOf returns a bound value as the proxy takes it.
func secretOf(name, value string, binding store.Binding) proxy.Secret {
	value = bare(value)
	return proxy.Secret{
		Name: name, Placeholder: placeholderOf(value, binding.Salt),
		Hosts: proxy.HostsOf(binding.Hosts), Value: mask.Secret(value),
	}
}

// placeholderOf returns the text that stands for a value: the same in every run, so that a tool may save it.
// For tools that check a token's looks, it has the vendor's prefix and, where that leaves room, the value's length.
func placeholderOf(value, salt string) string {
	const tagSize = 5
	tag := hmac.New(sha256.New, []byte(salt))
	tag.Write([]byte(value))
	text := vendorPrefix(value) + secret.BoundMark + hex.EncodeToString(tag.Sum(nil)[:tagSize])
	return text + strings.Repeat("x", max(0, len(value)-len(text)))
}

// isPlaceholder reports whether text is one placeholder and nothing else, and so is no secret.
func isPlaceholder(text string) bool {
	_, rest, found := strings.Cut(bare(text), secret.BoundMark)
	return found && strings.Trim(rest, "0123456789abcdefx") == "" && !strings.ContainsAny(text, ":@= ")
}

// vendorPrefix returns the short words with which a known kind of token starts, as ghp_ and sk-ant-api03- do.
func vendorPrefix(value string) string {
	const mostWords, longestWord, leastRest = 3, 8, 16
	if _, isKnown := shape.Credential([]byte(value)); !isKnown {
		return ""
	}
	end := 0
	for range mostWords {
		length := strings.IndexAny(value[end:], "-_")
		if length < 1 || length > longestWord || len(value)-(end+length) <= leastRest {
			break
		}
		// A word may end in a version, as api03 does.
		letters := strings.TrimRight(value[end:end+length], "0123456789")
		if len(letters) < 2 || strings.Trim(letters, "abcdefghijklmnopqrstuvwxyz") != "" {
			break
		}
		end += length + 1
	}
	return value[:end]
}

// base64Group is how many bytes base64 takes at a time.
const base64Group = 3

// boundFor returns secrets with the matcher that scrubs them from replies.
func boundFor(secrets []proxy.Secret) proxy.Bound {
	var values []mask.Value
	for _, s := range secrets {
		values = append(values, mask.Value{Name: s.Name, Data: s.Value, Named: true})
		// Basic auth sends it as base64, after a user of any length, and an echo may encode that in turn.
		// What is public is left out: in base64 it would pass for a random start, from which to guess on.
		for _, run := range mask.Unguessable(s.Value) {
			for skip := range min(base64Group, len(run)) {
				groups := run[skip:]
				groups = groups[:len(groups)-len(groups)%base64Group]
				values = append(values, mask.Value{Name: s.Name, Data: base64.StdEncoding.AppendEncode(nil, groups)})
			}
		}
	}
	return proxy.Bound{Secrets: secrets, Matcher: mask.New(values)}
}
