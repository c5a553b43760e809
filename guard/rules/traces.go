package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/secret"
)

// verboseClients print the request that their arguments describe.
var verboseClients = [...]string{
	"wget -d|--debug",
	"http|https|xh|xhs|curlie -v|--verbose|--offline|--debug",
	"http|https|xh|xhs -p|--print=*H*|*B*",
	"grpcurl|websocat|hurl -v|--verbose|--very-verbose",
	"strace|ltrace|dtruss",
}

// verboseTools also print what they find in their environment.
var verboseTools = [...]string{
	"aws|az|helm|gradle|gradlew|openstack|twine --debug",
	"gcloud --log-http",
	kubectl + "-v|--v=6|7|8|9|10",
	"ansible|ansible-playbook -vvv*",
	"mvn|mvnw -X|--debug",
	"make -n|--dry-run|--just-print|--trace|-d",
	"helm install|upgrade --dry-run",
	"helm template",
	"npm|pnpm|yarn --loglevel=silly|verbose",
	"strace|ltrace -v",
}

// traceVariables turn on a trace of the programs beside them.
var traceVariables = [...]struct{ programs, variables string }{
	{"git", "GIT_TRACE GIT_TRACE_CURL GIT_CURL_VERBOSE GIT_TRACE_PACKET GIT_TRACE2"},
	{"terraform|tofu|terragrunt", "TF_LOG TF_LOG_PROVIDER"},
	{"node|npm|npx", "NODE_DEBUG"},
	{"gh", "GH_DEBUG"},
	{"*.sh|bash|make", "SHELLOPTS"},
}

// traceFlags prints the credentials that a verbose or debugging run would.
func (j *judge) traceFlags(c *shell.Command) {
	given := shell.Secrets(c.Args...)
	inReach := shell.Secrets(given, c.Exported, c.Loaded)
	switch {
	case inReach == "":
	case c.Tracing() && c.Loaded != "" && !shell.Among(c.Name, "set|export|echo|cd"):
		c.PrintErr(j.Trace(c.Loaded))
	case slices.ContainsFunc(verboseTools[:], c.Is) || tracedByVariable(c):
		if c.Name == "helm" { // it renders manifests, which are often piped on
			c.Print(j.Trace(inReach))
		} else {
			c.PrintErr(j.Trace(inReach))
		}
	case slices.ContainsFunc(verboseClients[:], c.Is):
		c.PrintErr(j.Trace(given))
	}
}

func tracedByVariable(c *shell.Command) bool {
	for _, t := range traceVariables {
		for name := range strings.FieldsSeq(t.variables) {
			value, _ := c.Lookup(name)
			if value != "" && !shell.Among(value, "0|false") && shell.Among(c.Name, t.programs) {
				return true
			}
		}
	}
	return false
}

const curlFlags = "-H|--header|-d|--data|--data-raw|--data-binary|--data-urlencode|--json|-F|--form|-u|--user|-o|" +
	"--output|-w|--write-out|-X|--request|" +
	"-A|-b|--cookie|-c|-e|-E|-K|--config|-m|-T|-x|-D|--trace|--trace-ascii|--stderr|--netrc-file|--libcurl|--url"

// urlFormats are the formats of curl -w that print a URL, or the parts of one that may be secret.
const urlFormats = "*%{url}*|*%{url_effective}*|*%{redirect_url}*|*%{referer}*|*%{json}*|" +
	"*%{url*.query}*|*%{url*.password}*"

// unnamedCredential returns a secret if something unseen stands where a request
// carries its credential, whatever the variable is called.
func (j *judge) unnamedCredential(o shell.Options) string {
	for _, value := range o.Values("-H|--header|-u|--user") {
		name, content, _ := strings.Cut(value, ":")
		if strings.Contains(content, shell.Unknown) && (secret.Sounds(name) || value == o.Value("-u|--user")) {
			return j.mark(exposure{what: "the request's credential"})
		}
	}
	return ""
}

// sentLines returns what curl -v shows of a request's credentials.
func (j *judge) sentLines(credentials string) string {
	return j.change(j.Trace(credentials), func(s *exposure) { s.sent = true })
}

// picksReply reports whether a search matches only the lines of curl -v that start with <, which are the reply's.
func (s search) picksReply() bool {
	for choice := range strings.SplitSeq(strings.NewReplacer("\n", "|", `\|`, "|").Replace(s.pattern), "|") {
		rest, ok := strings.CutPrefix(strings.TrimLeft(choice, "^("), "<")
		if !ok || shell.Among(rest, `?*|{*|\?*|\{*`) || strings.HasPrefix(rest, "*") {
			return false
		}
	}
	return !s.context
}

// curl prints what curl shows of its request. It reports whether that is all there is to say.
func (j *judge) curl(c *shell.Command) bool {
	if c.Name != "curl" {
		return false
	}
	o := shell.Parse(c.Args, curlFlags)
	credentials := shell.Secrets(c.Args...) + j.unnamedCredential(o)
	for _, value := range o.Values("-H|--header|-d|--data*|--json") {
		if file, ok := strings.CutPrefix(value, "@"); ok {
			credentials += shell.Secrets(c.ReadFile(file))
		}
	}
	for _, file := range o.Values("-K|--config|--netrc-file") {
		credentials += shell.Secrets(c.ReadFile(file))
	}
	if o.Has("-n|--netrc|--netrc-optional") {
		credentials += shell.Secrets(c.ReadFile(j.home + "/.netrc"))
	}
	if trace := o.Value("--trace|--trace-ascii|--libcurl"); trace != "" {
		printOrSave(c, strings.Replace(trace, "%", "/dev/stderr", 1), j.Trace(credentials))
	} else if o.Has("-v|--verbose") && o.Has("--stderr") {
		printOrSave(c, o.Value("--stderr"), j.sentLines(credentials))
	} else if o.Has("-v|--verbose") {
		c.PrintErr(j.sentLines(credentials))
	}
	if shell.Among(o.Value("-w|--write-out"), urlFormats) {
		c.Print(shell.Unknown + j.change(credentials, func(s *exposure) {
			s.leak = refusal(curlURLFormat, "curl -w would print a URL, which can carry "+s.what)
		}))
	}
	for _, url := range o.Operands {
		if file, ok := strings.CutPrefix(url, "file://"); ok {
			printOrSave(c, o.Value("-o|--output"), c.ReadFile(file))
			return true
		}
	}
	if file := o.Value("-o|--output"); file != "" && file != "-" {
		c.WriteFile(file, shell.Unknown, false)
	}
	return false
}
