package protect

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// Masking what the model can see anyway hides nothing, and blinds it. So detection by shape
// leaves alone what the model wrote itself, and a worded password that was committed before
// the conversation began. A file for each conversation has a line for each such fact.
const (
	beganAt     = "began "       // and a commit
	wrote       = "wrote "       // and the digest of a word
	committed   = "committed "   // and a marker's name
	uncommitted = "uncommitted " // the same

	noCommit = ""
)

const (
	maxFacts = 1 << 20 // bytes
	// conversationLifetime is how long a conversation's file is kept unused. It outlasts
	// the session, or the agent's own commits would count as earlier ones after a resume.
	conversationLifetime = 90 * 24 * time.Hour
	// searchBudget bounds one process's time in searching a commit. Past it a password stays masked.
	searchBudget = 2 * time.Second
)

// A conversation knows what its model can see anyway. It is safe for concurrent use.
type conversation struct {
	path, project string
	// forModel says that the text in hand goes to this model, and so may show what it wrote.
	forModel bool

	mu       sync.Mutex
	facts    map[string]bool // nil until read
	commit   string
	size     int
	searched time.Duration
}

// conversationOf opens nothing. One without a session's name knows of nothing public.
func conversationOf(session, project string, forModel bool) *conversation {
	c := &conversation{project: paths.Project(project), forModel: forModel}
	if session != "" {
		c.path = filepath.Join(paths.State(), "conversations", digest(session))
	}
	return c
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func (c *conversation) read() {
	if c.facts != nil {
		return
	}
	text, _ := files.Read(c.path, 2*maxFacts)
	c.facts, c.size = map[string]bool{}, len(text)
	for fact := range strings.SplitSeq(string(text), "\n") {
		c.facts[fact] = true
		if commit, ok := strings.CutPrefix(fact, beganAt); ok && c.commit == "" {
			c.commit = commit
		}
	}
}

// add records facts. It fails in silence, as it does in a sandbox, and then only more is masked.
func (c *conversation) add(facts ...string) {
	c.read()
	var lines strings.Builder
	for _, fact := range facts {
		if !c.facts[fact] {
			c.facts[fact] = true
			lines.WriteString(fact + "\n")
		}
	}
	isFull := c.size+lines.Len() > maxFacts
	if c.path == "" || lines.Len() == 0 || isFull {
		return
	}
	_ = os.MkdirAll(filepath.Dir(c.path), 0o700)
	if f, _, err := files.Open(c.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE); err == nil {
		defer f.Close()
		_, _ = f.WriteString(lines.String())
	}
}

// begin notes the commit that the conversation starts from, unless it has begun before.
// One that is resumed under a new name gets none, since the present commit may be its own work.
func (c *conversation) begin(resumed bool) {
	if c.path == "" || files.Exists(c.path) {
		return
	}
	files.RemoveOlder(filepath.Dir(c.path), conversationLifetime)
	head := noCommit
	if _, ok := paths.Repository(c.project); ok && !resumed {
		if commit, err := git.Output(c.project, "rev-parse", "--verify", "HEAD"); err == nil {
			head = strings.TrimSpace(commit)
		}
	}
	c.add(beganAt + head)
}

// began returns the commit that the conversation started from, if root is its project's.
func (c *conversation) began(root string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read(); root != c.project {
		return noCommit
	}
	return c.commit
}

// noteWritten records what a later finding could be in a text of the model's: each finding in it,
// each word with a digit and each short string, since its next sight may be under a telling name.
func (c *conversation) noteWritten(text string) {
	const shortest, longestWord, longestString = 6, 256, 64
	var facts []string
	for _, f := range findingsIn(text) {
		facts = append(facts, wrote+digest(string(f.Value)))
	}
	for word := range words(text) {
		if len(word) >= shortest && len(word) <= longestWord && hasDigit(word) {
			facts = append(facts, wrote+digest(word))
		}
	}
	for literal := range quoted(text) {
		if len(literal) >= shortest && len(literal) <= longestString {
			facts = append(facts, wrote+digest(literal))
		}
	}
	if len(facts) > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.add(facts...)
	}
}

// isBreak reports whether r is one of the spaces, quotes and brackets that stand round a value in code.
func isBreak(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`=:,;()[]{}<>\\", r) }

func words(text string) iter.Seq[string] { return strings.FieldsFuncSeq(text, isBreak) }

// quoted yields what stands between two quotes of one sort on a line.
func quoted(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			for _, quote := range [...]string{`"`, "'"} {
				for parts := strings.Split(line, quote); len(parts) > 2; parts = parts[2:] {
					if !yield(parts[1]) {
						return
					}
				}
			}
		}
	}
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// public returns the names of the findings that need no mask.
func (c *conversation) public(findings []shape.Finding) map[string]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read()
	public, unsearched := map[string]bool{}, map[string]string{}
	for _, f := range findings {
		switch {
		case c.facts[committed+f.Name], c.forModel && c.facts[wrote+digest(string(f.Value))]:
			public[f.Name] = true
		case c.commit != noCommit && !c.facts[uncommitted+f.Name] && f.Worded():
			unsearched[f.Name] = string(f.Value)
		}
	}
	if len(unsearched) == 0 || c.searched >= searchBudget {
		return public
	}
	var facts []string
	lines := c.search(unsearched)
	for name, password := range unsearched {
		public[name] = slices.ContainsFunc(lines, func(line string) bool { return givesAway(line, password) })
		if public[name] {
			facts = append(facts, committed+name)
		} else {
			facts = append(facts, uncommitted+name)
		}
	}
	c.add(facts...)
	return public
}

func (c *conversation) search(passwords map[string]string) []string {
	var texts []string
	for _, password := range passwords {
		texts = append(texts, spellings(password)...)
	}
	start := time.Now()
	defer func() { c.searched += time.Since(start) }()
	return git.Grep(c.project, c.commit, texts, searchBudget-c.searched)
}

// spellings returns a password as it stands in code, and in a URL.
func spellings(password string) []string {
	return slices.Compact([]string{password, url.QueryEscape(password)})
}

// givesAway reports whether a committed line shows the password, and not just a longer text with it inside.
// A plain word turns up in any project, and gives nothing away unless it stands there as a password too.
func givesAway(line, password string) bool {
	isIn := func(spelling string) bool { return strings.Contains(line, spelling) }
	if !slices.ContainsFunc(spellings(password), isIn) {
		return false
	}
	if hasDigit(password) && standsAlone(line, password) {
		return true
	}
	return slices.ContainsFunc(findingsIn(line), func(f shape.Finding) bool { return string(f.Value) == password })
}

func standsAlone(line, text string) bool {
	isEdge := func(c byte) bool { return isBreak(rune(c)) || strings.IndexByte("@&/|", c) >= 0 }
	parts := strings.Split(" "+line+" ", text)
	for i := 1; i < len(parts); i++ {
		before, after := parts[i-1], parts[i]
		if before == "" || after == "" {
			continue
		}
		if isEdge(before[len(before)-1]) && isEdge(after[0]) {
			return true
		}
	}
	return false
}

// findingsIn returns what detection by shape finds in a text. Their names mean nothing.
func findingsIn(text string) (findings []shape.Finding) {
	shape.New(func() []byte { return nil }, shape.Options{}).Reviewed(func(f shape.Finding) bool {
		findings = append(findings, f)
		return false
	}).Detect(nil, []byte(text), 0, mask.Ended)
	return findings
}
