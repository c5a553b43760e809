package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *Shell) block(stmts []*syntax.Stmt) { sh.walker.nested(func() { sh.stmts(stmts) }) }

// branch follows statements that may or may not run.
func (sh *Shell) branch(stmts ...*syntax.Stmt) {
	sh.branches++
	sh.block(stmts)
	sh.branches--
}

func (sh *Shell) stmts(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		sh.stmt(stmt)
	}
}

func (sh *Shell) stmt(stmt *syntax.Stmt) {
	if stmt == nil || !sh.walker.spend(commandCost) {
		return
	}
	if stmt.Background {
		sh = sh.child()
		sh.forks++
	}
	// A command's words are expanded before its redirections take effect.
	var words []string
	simple, isSimple := stmt.Cmd.(*syntax.CallExpr)
	if isSimple {
		sh.inherited = nil
		words = sh.fields(simple.Args...)
	}
	inherited, outer := sh.inherited, sh.streams
	for _, r := range stmt.Redirs {
		sh.redirect(r)
	}
	switch {
	case isSimple:
		sh.simple(simple.Assigns, words, inherited, outer.out[2])
	case stmt.Cmd == nil && sh.in != outer.in: // $(<file)
		sh.write(sh.out[1], sh.Stdin())
	default:
		sh.compound(stmt.Cmd)
	}
	if len(stmt.Redirs) > 0 && !slices.Equal(words, []string{"exec"}) {
		sh.streams = outer
	}
}

func (sh *Shell) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		sh.chain(cmd)
	case *syntax.Block:
		sh.block(cmd.Stmts)
	case *syntax.Subshell:
		sh.child().block(cmd.Stmts)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			sh.block(cmd.Cond)
			sh.branch(cmd.Then...)
		}
	case *syntax.WhileClause:
		sh.while(cmd)
	case *syntax.ForClause:
		sh.loop(cmd)
	case *syntax.CaseClause:
		sh.trace(sh.out[2], sh.text(cmd.Word))
		for _, item := range cmd.Items {
			sh.branch(item.Stmts...)
		}
	case *syntax.FuncDecl:
		if sh.functions == nil {
			sh.functions = map[string]*syntax.Stmt{}
		}
		if cmd.Name == nil { // zsh runs a function without a name at once
			sh.branch(cmd.Body)
		} else {
			sh.functions[cmd.Name.Value] = cmd.Body
		}
	case *syntax.DeclClause:
		sh.declare(cmd)
	case *syntax.TestClause:
		words := append([]string{"[["}, sh.wordsWithin(cmd.X)...)
		sh.trace(sh.out[2], words...)
		sh.Run(words)
	case *syntax.TimeClause:
		sh.block([]*syntax.Stmt{cmd.Stmt})
	case *syntax.CoprocClause:
		sh.capture(func(child *Shell) { child.branch(cmd.Stmt) })
	case *syntax.ArithmCmd, *syntax.LetClause:
		sh.wordsWithin(cmd)
	}
}

// chain follows a list or a pipeline. The parser nests those to the left, and
// their length is no depth, so it is flattened first.
func (sh *Shell) chain(last *syntax.BinaryCmd) {
	links := []*syntax.BinaryCmd{last}
	for {
		first := links[len(links)-1].X
		next, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(next) != isPipe(last) || len(first.Redirs) > 0 {
			break
		}
		links = append(links, next)
	}
	slices.Reverse(links)
	if !isPipe(last) {
		sh.stmt(links[0].X)
		sh.branches++
		for _, link := range links {
			sh.stmt(link.Y)
		}
		sh.branches--
		return
	}
	stage, input := links[0].X, sh.in
	for _, link := range links {
		input = sh.capture(func(child *Shell) {
			child.in = input
			child.forks++
			if link.Op == syntax.PipeAll {
				child.out[2] = child.out[1]
			}
			child.stmt(stage)
		})
		stage = link.Y
	}
	child := sh.child()
	child.in = input
	child.forks++
	child.block([]*syntax.Stmt{stage})
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// loop follows the body once for each word, while that is cheap, and then once for all the rest.
func (sh *Shell) loop(loop *syntax.ForClause) {
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		sh.wordsWithin(loop.Loop)
		sh.branch(loop.Do...)
		return
	}
	items := sh.fields(iter.Items...)
	if !iter.InPos.IsValid() {
		items = sh.params
	}
	if len(items) == 0 {
		items = []string{Unknown}
	}
	start := sh.walker.budget
	for i, item := range items {
		if start-sh.walker.budget > baseBudget/64 {
			sh.set(iter.Name.Value, Unknown+Secrets(items[i:]...))
			sh.block(loop.Do)
			return
		}
		sh.set(iter.Name.Value, item)
		sh.block(loop.Do)
	}
}

// wordsWithin expands the words of a test or a sum, which may run commands.
func (sh *Shell) wordsWithin(node syntax.Node) (words []string) {
	depth := 0
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			words = append(words, sh.text(node))
			return false
		case *syntax.UnaryTest:
			words = append(words, node.Op.String())
		}
		if depth++; depth > maxFrames {
			sh.walker.err = ErrTooDeep
		}
		return sh.walker.err == nil
	})
	return words
}

// trace shows words as set -x does, if that is on.
func (sh *Shell) trace(to *sink, words ...string) {
	if !sh.tracing {
		return
	}
	if line := strings.Join(words, " "); HasSecret(line) {
		sh.write(to, sh.walker.Trace(line)+"\n")
	}
}

// maxRounds is how many lines of its input a loop is followed for.
const maxRounds = 32

// while follows a loop once, and if it reads, for each further line of its input too.
func (sh *Shell) while(loop *syntax.WhileClause) {
	input, reads := sh.in, sh.walker.reads
	sh.block(loop.Cond)
	readsLines := sh.walker.reads > reads && !HasSecret(input) // with a secret, one read takes all of it
	sh.branch(loop.Do...)
	if !readsLines {
		return
	}
	lines := strings.SplitN(strings.TrimSuffix(input, "\n"), "\n", maxRounds+1)
	for _, line := range lines[1:min(len(lines), maxRounds)] {
		sh.in = line + "\n"
		sh.block(loop.Cond)
		sh.branch(loop.Do...)
	}
	sh.in = input
}
