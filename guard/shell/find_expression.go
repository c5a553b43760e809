package shell

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/pattern"
)

// This file works out whether find would act on a file that is on the disk. Any test that it does not know may hold.

// A truth is the set of results that a test may have.
type truth uint8

const (
	yes truth = 1 << iota
	no
	maybe = yes | no
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// A visit is one file, as find's expression sees it.
type visit struct {
	// shown is the path as find prints it, and real is absolute.
	shown, real string
	// action is the number of the action that is asked about, and reached says that it may be taken.
	action  int
	reached bool
	// pruned says that the folder is surely not entered. doubts counts the tests round this one that leave that open.
	pruned bool
	doubts int
}

type test func(v *visit) truth

// A findExpression is what follows the roots among find's arguments.
type findExpression struct {
	test               test
	minDepth, maxDepth int
	// actions are the commands that it starts. A nil one prints.
	actions [][]string

	sh            *Shell
	words         []string // yet to be read
	contentsFirst bool     // -depth, under which -prune does nothing
}

// maxExpression is more words than anyone gives find. Of a longer expression, every test may hold.
const maxExpression = 1000

func parseFindExpression(sh *Shell, words []string) *findExpression {
	e := &findExpression{sh: sh, words: words, maxDepth: -1}
	if len(words) <= maxExpression {
		e.test = e.anyOf()
	}
	if e.test == nil || len(e.words) > 0 {
		e.test, e.actions = func(v *visit) truth { v.reached = true; return maybe }, commandsIn(words)
	}
	if len(e.actions) == 0 {
		e.test = both(e.test, e.act(nil))
	}
	return e
}

// reaches reports whether an action may be taken on real, which lies at relative below root.
func (e *findExpression) reaches(action int, root, relative, real string) bool {
	var names []string
	if relative != "" {
		names = strings.Split(relative, "/")
	}
	if len(names) < e.minDepth || e.maxDepth >= 0 && len(names) > e.maxDepth {
		return false
	}
	v := visit{shown: root, real: strings.TrimSuffix(real, relative), action: action}
	for depth, name := range names {
		if depth >= e.minDepth {
			e.test(&v)
		}
		if v.pruned {
			return false
		}
		v = visit{shown: strings.TrimSuffix(v.shown, "/") + "/" + name, real: path.Join(v.real, name), action: action}
	}
	e.test(&v)
	return v.reached
}

// next takes the next word, or "" at the end.
func (e *findExpression) next() (word string) {
	if len(e.words) > 0 {
		word, e.words = e.words[0], e.words[1:]
	}
	return word
}

func (e *findExpression) nextIs(choices string) bool {
	return len(e.words) > 0 && Among(e.words[0], choices)
}

func (e *findExpression) anyOf() test {
	t := e.allOf()
	for e.nextIs("-o|-or") {
		e.next()
		t = not(both(not(t), not(e.allOf())))
	}
	return t
}

func (e *findExpression) allOf() test {
	t := always(yes)
	for len(e.words) > 0 && !e.nextIs("-o|-or|)") {
		t = both(t, e.primary())
	}
	return t
}

func always(t truth) test { return func(*visit) truth { return t } }

func not(t test) test {
	return func(v *visit) truth {
		result := t(v)
		return result&yes<<1 | result&no>>1
	}
}

func both(left, right test) test {
	return func(v *visit) truth {
		switch left(v) {
		case no:
			return no
		case yes:
			return right(v)
		}
		v.doubts++
		defer func() { v.doubts-- }()
		return right(v) | no
	}
}

func (e *findExpression) act(command []string) test {
	number := len(e.actions)
	e.actions = append(e.actions, command)
	return func(v *visit) truth {
		v.reached = v.reached || v.action == number
		return yes
	}
}

func (e *findExpression) primary() test {
	switch word := e.next(); word {
	case "!", "-not":
		return not(e.primary())
	case "(":
		defer e.next()
		return e.anyOf()
	case "-delete":
		return e.act(deleteCommand())
	case "-exec", "-execdir", "-ok", "-okdir":
		command := commandAt(e.words)
		e.words = e.words[min(len(command)+1, len(e.words)):]
		return both(e.act(command), always(maybe))
	case "-print", "-print0":
		return e.act(nil)
	case "-printf":
		e.next()
		return e.act(nil)
	case "-prune":
		return func(v *visit) truth {
			v.pruned = v.pruned || v.doubts == 0 && !e.contentsFirst
			return yes
		}
	case "-depth", "-d":
		if _, err := strconv.Atoi(Options{Operands: e.words}.Operand(0)); err == nil { // BSD's test
			e.next()
			return always(maybe)
		}
		e.contentsFirst = true
	case "-mindepth":
		e.minDepth, _ = strconv.Atoi(e.next())
	case "-maxdepth":
		if depth, err := strconv.Atoi(e.next()); err == nil {
			e.maxDepth = depth
		}
	case "-a", "-and", "-true", "-xdev", "-mount", "-ls":
	default:
		return e.fileTest(word)
	}
	return always(yes)
}

// fileTest reads a test of a file's name or state.
func (e *findExpression) fileTest(word string) test {
	switch word {
	case "-name", "-iname":
		return matching(globExpression(e.next()), word == "-iname", path.Base)
	case "-path", "-wholename", "-ipath", "-iwholename":
		return matching(globExpression(e.next()), word[1] == 'i', nil)
	case "-regex", "-iregex": // in any of its dialects
		given := e.next()
		extended := strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|").Replace(given)
		return matching(given+"|"+extended, word == "-iregex", nil)
	case "-type", "-xtype":
		kinds := e.next()
		return ofState(func(_ string, info fs.FileInfo) truth {
			return truthOf(strings.Contains(kinds, map[bool]string{true: "d", false: "f"}[info.IsDir()]))
		})
	case "-empty":
		return ofState(func(path string, info fs.FileInfo) truth {
			if !info.IsDir() {
				return truthOf(info.Size() == 0)
			}
			entries, _ := os.ReadDir(path)
			return truthOf(len(entries) == 0)
		})
	case "-executable":
		return ofState(func(_ string, info fs.FileInfo) truth { return truthOf(info.Mode()&0o111 != 0) })
	case "-size":
		return bySize(e.next())
	case "-perm":
		return byMode(e.next())
	case "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin":
		return byAge(word, e.next())
	case "-newer", "-newermt":
		return e.newer(word, e.next())
	case "-lname", "-ilname", "-inum", "-samefile": // a link, or one file that was picked on purpose
		e.next()
		return always(no)
	case "-false", "-nouser", "-nogroup":
		return always(no)
	}
	for len(e.words) > 0 && !e.nextIs("-*|(|)|!") {
		e.next()
	}
	return always(maybe)
}

func globExpression(glob string) string {
	expression, err := pattern.Regexp(glob, 0)
	if err != nil {
		return regexp.QuoteMeta(glob)
	}
	return expression
}

// matching tests all of a path, or the part of it that part returns.
func matching(expression string, anyCase bool, part func(string) string) test {
	if anyCase {
		expression = "(?i)" + expression
	}
	// Most searches meet no file that matters, so it is compiled only then.
	compile := sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile("^(?:" + expression + ")$") })
	return func(v *visit) truth {
		compiled, err := compile()
		switch {
		case err != nil:
			return maybe
		case part != nil:
			return truthOf(compiled.MatchString(part(v.shown)))
		}
		return truthOf(compiled.MatchString(v.shown))
	}
}

func ofState(judge func(path string, info fs.FileInfo) truth) test {
	return func(v *visit) truth {
		info, err := os.Stat(v.real)
		if err != nil {
			return no
		}
		return judge(v.real, info)
	}
}

// compare tests a count against find's N, +N or -N.
func compare(count int64, bound string) truth {
	n, err := strconv.ParseInt(strings.TrimLeft(bound, "+-"), 10, 64)
	switch {
	case err != nil:
		return maybe
	case bound[0] == '+':
		return truthOf(count > n)
	case bound[0] == '-':
		return truthOf(count < n)
	}
	return truthOf(count == n)
}

func bySize(size string) test {
	bound := strings.TrimRight(size, "bckMG")
	unit := map[string]int64{"": 512, "b": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[size[len(bound):]]
	if unit == 0 {
		return always(maybe)
	}
	return ofState(func(_ string, info fs.FileInfo) truth { return compare((info.Size()+unit-1)/unit, bound) })
}

func byMode(mode string) test {
	bits, err := strconv.ParseUint(strings.TrimLeft(mode, "/+-"), 8, 32)
	return ofState(func(_ string, info fs.FileInfo) truth {
		has := uint64(info.Mode().Perm())
		switch {
		case err != nil && strings.HasSuffix(mode, "x") && has&0o111 == 0:
			return no
		case err != nil:
			return maybe
		case mode[0] == '-':
			return truthOf(has&bits == bits)
		case mode[0] == '/', mode[0] == '+':
			return truthOf(has&bits != 0)
		}
		return truthOf(has == bits)
	})
}

func byAge(word, bound string) test {
	unit := 24 * time.Hour
	if strings.HasSuffix(word, "min") {
		unit = time.Minute
	}
	return ofState(func(_ string, info fs.FileInfo) truth {
		byChange := compare(int64(time.Since(info.ModTime())/unit), bound)
		// A file was last read, or its state changed, no earlier than it was written.
		isRecent := byChange == truthOf(strings.HasPrefix(bound, "-"))
		if word[1] == 'm' || isRecent && Among(bound, "+*|-*") {
			return byChange
		}
		return maybe
	})
}

func (e *findExpression) newer(word, reference string) test {
	since, err := time.ParseInLocation(time.DateOnly, reference, time.Local)
	if info, missing := os.Stat(e.sh.Path(reference)); word == "-newer" && missing == nil {
		since, err = info.ModTime(), nil
	}
	if err != nil {
		return always(maybe)
	}
	return ofState(func(_ string, info fs.FileInfo) truth { return truthOf(info.ModTime().After(since)) })
}
