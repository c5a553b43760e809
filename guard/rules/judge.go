package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/settings"
)

// A judge holds what is learnt about one call. It is the shell's Observer.
type judge struct {
	Policy
	home, dir, project string
	line               string      // the command line, if the call is one
	gist               func() gist // of that line
	takesInput         bool

	verdict  Verdict
	bypassed bool

	secrets    []exposure          // by the number of their mark
	marks      map[exposure]string // the reverse
	real       map[string]string   // paths with their links followed
	kinds      map[string]fileKind // what the tables say of paths
	inspected  map[string]bool     // whether files are secret, once their content is known
	tested     map[string]bool     // files whose existence the line has asked about
	saved      map[string]bool     // files that the line has copied or moved away
	synced     map[string]bool     // repositories that were examined for sync damage
	edited     map[string]string   // files as earlier calls leave them
	pushed     map[string]bool     // repositories whose commits the line has pushed,
	committed  map[string]bool     // and those whose changes it has put into git
	targets    map[string]bool     // the variables that the line sets and that may name a server
	caseless   func() bool         // the disk takes names in any case
	gitRuns    int
	visited    int      // names that were looked at below folders
	findVisits int      // the same, on behalf of find
	idle       *Verdict // stands if nothing goes on to use a sourced .env
}

func newJudge(p Policy) *judge {
	if p.Settings == nil {
		p.Settings = new(settings.Settings)
	}
	j := &judge{
		Policy: p, home: paths.Home(),
		marks: map[exposure]string{}, real: map[string]string{}, kinds: map[string]fileKind{},
		tested: map[string]bool{}, saved: map[string]bool{}, synced: map[string]bool{}, edited: map[string]string{},
		inspected: map[string]bool{},
		pushed:    map[string]bool{}, committed: map[string]bool{}, targets: map[string]bool{},
	}
	j.caseless = sync.OnceValue(func() bool { return foldsCase(j.home) || foldsCase(j.project) })
	return j
}

func (j *judge) call(call Call) {
	j.dir = filepath.Join("/", call.Dir)
	if j.project = filepath.Clean(call.Project); call.Project == "" {
		j.project = paths.Project(j.dir)
	}
	switch j.takesInput = call.TakesInput; call.Kind {
	case Shell:
		j.commandLine(call.Command)
	case PowerShell:
		j.commandLine(CommandLine([]string{"pwsh", "-Command", call.Command}))
	case Read:
		j.readTool(call)
	case Search:
		j.searchTool(call)
	case Write, Edit:
		j.writeTool(call)
	case Delete:
		j.commandLine(CommandLine([]string{"rm", "-r", "--", j.absolute(call.Path)}))
	case Move:
		j.commandLine(CommandLine([]string{"mv", "--", j.absolute(call.Path), j.absolute(call.Target)}))
	}
}

func (j *judge) commandLine(line string) {
	j.line, j.gist = line, sync.OnceValue(func() gist { return gistOf(line) })
	j.bypassed = j.bypassed || strings.HasPrefix(strings.TrimSpace(line), "SEC_BYPASS=1 ")
	if err := shell.Walk(line, j.dir, j.home, j); err != nil {
		j.refuse(tooComplex, "this command cannot be checked: "+err.Error())
	}
	if j.idle != nil {
		j.record(*j.idle)
	}
}

func (j *judge) refuse(rule, reason string) { j.record(refusal(rule, reason)) }

// record keeps the first of the gravest refusals, as the settings grade them.
func (j *judge) record(v Verdict) {
	switch j.Settings.Action(v.Rule) {
	case settings.Off:
		return
	case settings.Ask:
		v.Decision = Ask
	default:
		v.Decision = Deny
	}
	if v.Decision > j.verdict.Decision {
		j.verdict = v
	}
}

func (j *judge) result() Verdict {
	if j.bypassed && j.verdict.Decision == Deny {
		j.verdict.Decision, j.verdict.Bypassed = Ask, true
	}
	return j.verdict
}

// Run judges one command, and prints what it would print of any secret.
func (j *judge) Run(c *shell.Command) {
	if value, _ := c.Lookup("SEC_BYPASS"); value == "1" {
		j.bypassed = true
	}
	if !c.Wraps && !shell.Among(c.Name, "source|.|eval|export|set|cd|echo|printf|true|:|cat|grep|unset") {
		j.idle = nil
	}
	if asksForHelp(c) {
		return
	}
	if c.Interactive && j.takesInput {
		v := refusal(tooComplex, "what is typed into a running `"+shown(c.Name)+"` cannot be checked")
		j.record(v.instead("Make a call for each command. One that keeps running can be typed into:", "COMMAND"))
	}
	j.userRefusals(c)
	toUsualForm(c)
	j.sec(c)
	j.agentCommand(c)
	j.changeVariables(c)
	j.traceFlags(c)
	if c.Wraps {
		j.injected(c)
		return
	}
	j.destruction(c)
	j.fileChanges(c)
	if !j.printOutput(c) {
		j.guess(c)
	}
}

// printOutput prints what c would, and reports whether a table has it.
func (j *judge) printOutput(c *shell.Command) bool {
	for _, known := range [...]func(*shell.Command) bool{j.git, j.curl, j.environment, j.source, j.interpreter} {
		if known(c) {
			return true
		}
	}
	return j.reader(c)
}

// packageTools are the programs of the tables that a package manager runs by their bare names.
const packageTools = "prisma|drizzle-kit|knex|typeorm*|mikro-orm|sequelize*|dbmate|supabase|wrangler|vercel|netlify|" +
	"firebase|cdk|sst|serverless|sls"

// toUsualForm turns another spelling of a command into the one that the tables have.
func toUsualForm(c *shell.Command) {
	if c.Name == "gcloud" && len(c.Args) > 0 && shell.Among(c.Args[0], "alpha|beta") {
		c.Args = c.Args[1:]
	} else if shell.Among(c.Name, "yarn|pnpm|bun") && len(c.Args) > 0 && shell.Among(c.Args[0], packageTools) {
		c.Name, c.Args = c.Args[0], c.Args[1:]
	} else if args, ok := c.Match("minikube kubectl"); ok {
		c.Name, c.Args = "kubectl", slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--" })
	}
}

func asksForHelp(c *shell.Command) bool {
	if c.Wraps || len(c.Args) == 0 || shell.Among(c.Name, "echo|printf") {
		return false
	}
	switch c.Args[len(c.Args)-1] {
	case "--help", "-help":
		return true
	case "-h": // to which these programs give another meaning
		return !shell.Among(c.Name, "*grep|rg|sort|rm|ch*")
	case "help":
		return c.Name == "aws"
	}
	return false
}

// userRefusals applies the refuse_commands of the settings.
func (j *judge) userRefusals(c *shell.Command) {
	for _, refused := range j.Settings.RefuseCommands {
		wanted := refused.Words[1:]
		for _, arg := range c.Args {
			if len(wanted) > 0 && shell.Among(arg, wanted[0]) {
				wanted = wanted[1:]
			}
		}
		if len(wanted) > 0 || !shell.Among(c.Name, filepath.Base(refused.Words[0])) {
			continue
		}
		reason := "the settings refuse `" + shown(strings.Join(refused.Words, " ")) + "`: " + refused.Reason
		v := refusal(refusedCommand, strings.TrimSuffix(reason, ": "))
		if refused.Instead != "" {
			v = v.instead("The settings suggest:", refused.Instead)
		}
		j.record(v)
	}
}

// maxShown is how many bytes of a name a message has room for.
const maxShown = 200

// shown makes a name from the call fit for a message.
func shown(name string) string {
	if len(name) > maxShown {
		name = "…" + strings.ToValidUTF8(name[len(name)-maxShown:], "")
	}
	return hint.Printable(shell.Elide(name))
}

// short returns a path as a person in the working directory would write it.
func (j *judge) short(path string) string {
	if below, ok := strings.CutPrefix(path, j.dir+"/"); ok {
		return shown(below)
	}
	if below, ok := strings.CutPrefix(path, j.home+"/"); ok {
		return shown("~/" + below)
	}
	if i := strings.LastIndex(path, shell.Unknown+"/"); i >= 0 {
		return shown(path[i+len(shell.Unknown)+1:])
	}
	return shown(path)
}

// word returns a path as one word of a suggested command.
func (j *judge) word(path string) string {
	name, inHome := strings.CutPrefix(j.short(path), "~/")
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if inHome {
		return "~/" + hint.Quote(name)
	}
	return hint.Quote(name)
}
