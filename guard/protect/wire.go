package protect

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// WrapVariable names the folder of the `sec wrap` that an agent runs under.
//
// That hooks are installed does not show that the client runs them: a project, an option or a lack
// of trust may have them off. So each hook leaves its agent and session in a file there.
const WrapVariable = "SEC_WRAP"

const (
	wrapEvent   = "wrap"
	signsFile   = "hooks"
	maxSigns    = 1 << 20
	maxSessions = 16
)

// TellingWrap returns a check that first leaves such a sign, except in the doctor's session.
func TellingWrap(agent, canarySession string, check guard.Check) guard.Check {
	return func(ctx context.Context, e *guard.Event) (guard.Reply, error) {
		if dir := os.Getenv(WrapVariable); filepath.IsAbs(dir) && e.Session != canarySession {
			leaveSign(filepath.Join(dir, signsFile), agent+" "+e.Session+"\n")
		}
		return check(ctx, e)
	}
}

// leaveSign fails in silence, and then the filter only refuses more. The file's time is that of the last hook.
func leaveSign(path, sign string) {
	signs, _ := files.Read(path, maxSigns)
	if f, _, err := files.Open(path, os.O_WRONLY|os.O_APPEND); err == nil {
		defer f.Close()
		if !strings.Contains(string(signs), sign) {
			_, _ = f.WriteString(sign)
		}
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// A Wire is sec's own part in the filter before an agent's model. It is a [proxy.Counsel] once it has begun.
type Wire struct {
	// Agent is empty for a program that sec does not know. Dir is the folder that WrapVariable names.
	Agent, Dir string
	// Dirs, TempDirs, Store, Env and User are as in a broker.Scope.
	Dirs, TempDirs []string
	Store, Env     string
	User           bool
	// Resumed says that the conversation began earlier, at a commit that is not known.
	Resumed bool
	// SettingsFiles could switch the hooks off, and one of HookScripts exists while they are installed.
	SettingsFiles, HookScripts []string

	// talk is the conversation as the filter sees it, which no hook may.
	talk   *conversation
	seed   maphash.Seed
	recent *broker.Recent
}

// Inherit adds the stores of a wrap round this one, which a script may have left by changing its folder.
func (w *Wire) Inherit(outer *Wire) {
	for _, dir := range outer.Dirs {
		if !slices.Contains(w.Dirs, dir) {
			w.Dirs = append(w.Dirs, dir)
		}
	}
	if w.Store+w.Env == "" && !w.User {
		w.Store, w.Env, w.User = outer.Store, outer.Env, outer.User
	}
}

// Prepare fails unless the secrets can be loaded, and makes Dir.
func (w *Wire) Prepare() (err error) {
	if _, err := broker.Load(w.scope()); err != nil {
		return err
	}
	// Not in the temporary folder, where a command in the agent's sandbox could leave a sign.
	wraps := filepath.Join(paths.State(), "wraps")
	if err := os.MkdirAll(wraps, 0o700); err != nil {
		return err
	}
	removeAbandoned(wraps)
	if w.Dir, err = os.MkdirTemp(wraps, ""); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(w.Dir, signsFile), nil, 0o600)
}

// removeAbandoned removes the folders of filters that were killed. One that runs holds a lock on its own.
func removeAbandoned(wraps string) {
	const mayBeStarting = time.Minute
	entries, _ := os.ReadDir(wraps)
	for _, entry := range entries {
		dir := filepath.Join(wraps, entry.Name())
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < mayBeStarting {
			continue
		}
		if unlock, err := files.TryLock(dir); err == nil {
			os.RemoveAll(dir)
			unlock()
		}
	}
}

// Begin starts the conversation, in the filter's process. Its end removes Dir.
func (w *Wire) Begin() (end func()) {
	unlock, err := files.TryLock(w.Dir)
	w.talk, w.seed, w.recent = conversationOf("", w.Dirs[0], true), maphash.MakeSeed(), new(broker.Recent)
	w.talk.path = filepath.Join(w.Dir, "conversation")
	w.talk.begin(w.Resumed)
	return func() {
		if os.RemoveAll(w.Dir); err == nil {
			unlock()
		}
	}
}

func (w *Wire) scope() broker.Scope {
	return broker.Scope{
		Dirs: w.Dirs, TempDirs: w.TempDirs, Store: w.Store, Env: w.Env, User: w.User,
		Shapes: true, Catch: true, Overwrites: true, Recent: w.recent,
	}
}

// sessions returns the latest in which the agent's hooks have run.
func (w *Wire) sessions() (sessions []string) {
	signs, _ := files.Read(filepath.Join(w.Dir, signsFile), maxSigns)
	for sign := range strings.Lines(string(signs)) {
		if agent, session, _ := strings.Cut(sign, " "); w.Agent == "" || agent == w.Agent {
			sessions = append(sessions, strings.TrimSuffix(session, "\n"))
		}
	}
	return sessions[max(len(sessions)-maxSessions, 0):]
}

// Hooked reports whether a hook has run since the settings last changed, and can still run.
func (w *Wire) Hooked() bool {
	last, err := os.Stat(filepath.Join(w.Dir, signsFile))
	if err != nil || len(w.sessions()) == 0 || guard.SwitchedOff() {
		return false
	}
	changedSince := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.ModTime().After(last.ModTime())
	}
	return slices.ContainsFunc(w.HookScripts, files.Exists) && !slices.ContainsFunc(w.SettingsFiles, changedSince)
}

// Wrote implements [proxy.Counsel].
func (w *Wire) Wrote(text string) { w.talk.noteWritten(text) }

// Audit implements [proxy.Counsel]. It fails in silence, since the terminal is the agent's.
func (w *Wire) Audit(act proxy.Act) {
	record := guard.Record{Agent: w.Agent, Event: wrapEvent, Outcome: guard.Found, Names: act.Names}
	switch {
	case act.Unsent:
		record.Outcome, record.Decision = guard.Failed, rules.Deny.String()
	case act.KeptCall:
		record.Rule, record.Decision = rules.MarkerWrittenBack, rules.Deny.String()
	}
	_ = guard.Audit(record)
}

// Secrets reads the stores anew, as each hook does. What the hooks leave alone as public is public here too.
func (w *Wire) Secrets() (proxy.Secrets, error) {
	talks := []*conversation{w.talk}
	for _, session := range w.sessions() {
		talks = append(talks, conversationOf(session, w.Dirs[0], true))
	}
	s := &wireSecrets{scope: w.scope(), seed: w.seed}
	s.scope.Began = talks[len(talks)-1].began
	s.scope.Public = func(findings []shape.Finding) map[string]bool {
		public := map[string]bool{}
		for _, talk := range talks {
			more := talk.public(findings)
			maps.DeleteFunc(more, func(_ string, isPublic bool) bool { return !isPublic })
			maps.Copy(public, more)
		}
		return public
	}
	return s, s.load()
}

// wireSecrets is a [proxy.Secrets].
type wireSecrets struct {
	scope    broker.Scope
	seed     maphash.Seed
	known    *broker.Known
	isMarker func(name string) bool
}

func (s *wireSecrets) load() (err error) {
	if s.known, err = broker.Load(s.scope); err == nil {
		s.isMarker = isLive(s.known)
	}
	return err
}

func (s *wireSecrets) IsMarker(name string) bool { return s.isMarker(name) }

func (s *wireSecrets) Version() (version uint64) {
	if s.known.Served() {
		return uint64(time.Now().UnixNano()) // the server's values can change unseen
	}
	for _, v := range s.known.Values {
		if _, caught := mask.ParseMarker(v.Name, nil); !caught {
			version += maphash.Bytes(s.seed, v.Data)
		}
	}
	return version + maphash.String(s.seed, fmt.Sprint(s.known.Settings.Shapes))
}

// Find searches again if it has caught a value, which may stand elsewhere in the texts with nothing to show what it is.
func (s *wireSecrets) Find(texts [][]byte) ([][]mask.Match, error) {
	names := s.known.Names()
	found, err := s.search(texts, s.known.Matcher())
	isNewCatch := func(m mask.Match) bool {
		if _, wasKnown := slices.BinarySearch(names, m.Name); wasKnown {
			return false
		}
		_, caught := s.known.Caught(m.Name)
		return caught
	}
	if err != nil || !slices.ContainsFunc(slices.Concat(found...), isNewCatch) {
		return found, err
	}
	if err := s.load(); err != nil {
		return nil, err
	}
	return s.search(texts, s.known.Matcher())
}

func (s *wireSecrets) FindLasting(texts [][]byte) ([][]mask.Match, error) {
	return s.search(texts, s.known.Lasting())
}

func (s *wireSecrets) search(texts [][]byte, m *mask.Matcher) ([][]mask.Match, error) {
	found := make([][]mask.Match, len(texts))
	findAll := func(m *mask.Matcher) {
		for i, text := range texts {
			found[i] = m.Find(text)
		}
	}
	s.known.Rehearse(findAll)
	findAll(m)
	s.known.Flush()
	return found, s.known.Unreached()
}
