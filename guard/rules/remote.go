package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// databaseClients take statements as arguments or on their input.
const databaseClients = "psql|pgcli|mysql|mariadb|mycli|mongo|mongosh|sqlcmd|cqlsh|clickhouse|clickhouse-client|" +
	"cockroach|snowsql|sqlplus|bq|usql|cypher-shell|trino|influx|invoke-sqlcmd"

// Statements, in lower case and with single spaces.
const (
	droppingStatements = "drop database *|drop schema *|drop keyspace *|drop table *|drop owned *|truncate *|" +
		"*.dropdatabase(*|db*.drop()*"
	emptyingStatements    = "delete from *|*.deletemany({})*|*.deletemany()*|*.remove({})*|match (*) detach delete *"
	overwritingStatements = "update * set *|alter table * drop column *"
	vacuousConditions     = "* where true|* where 1|* where 1=1|* where 1 = 1"
)

// What words say about a command's target.
const (
	productionWords = "prod|production|prd|live"
	scratchWords    = "dev|development|test|tests|testing|tmp|temp|scratch|sandbox|local|localhost|localstack|" +
		"preview|pr|e2e|ci|demo|kind|minikube|ephemeral|feature|cache"
	// targetVariables choose the environment or the server that a program acts on.
	targetVariables = "ENV|*_ENV|*ENVIRONMENT|STAGE|*_STAGE|*_PROFILE|*_WORKSPACE|*_CONTEXT|*_PROJECT|*HOST|" +
		"*DATABASE|*_URL|*_URI|*_DSN|*_ADDR|*_REPOSITORY|*_REPO|*_SETTINGS_MODULE|KUBECONFIG|PGSERVICE"
)

// A gravity says where a deletion is refused.
type gravity int

const (
	nowhere       gravity = iota
	inProduction          // only where the command says that its target is in production
	unlessScratch         // unless it says that its target is a scratch one
)

// remoteData refuses what drops data or infrastructure on a server.
func (j *judge) remoteData(c *shell.Command) {
	sql := ""
	if shell.Among(c.Name, databaseClients) || c.Is(sqlSubcommands) {
		sql = strings.Join(c.Args, ";") + ";" + c.Stdin()
	}
	for _, t := range bigTeardowns {
		if c.Is(t.pattern) {
			j.dropData(c, unlessScratch, t.instead, sql)
		}
	}
	for _, t := range smallTeardowns {
		if c.Is(t.pattern) {
			j.dropData(c, inProduction, t.instead, sql)
		}
	}
	inCompose := slices.Contains(c.Via, "compose")
	j.dropData(c, statementGravity(sql, inCompose), "psql -c 'SELECT count(*) FROM NAME'", sql)
	j.dropData(c, requestGravity(c), "curl -s URL", "")
	wholeFolder := func(arg string) bool { return strings.HasSuffix(arg, "/*") || strings.HasSuffix(arg, "/**") }
	if c.Is("gsutil|gcloud|s3cmd|s5cmd ~rm|del") && slices.ContainsFunc(c.Args, wholeFolder) {
		j.dropData(c, inProduction, "gsutil ls gs://BUCKET", "")
	}
}

// dropData refuses a deletion if its target is one that counts for its gravity.
func (j *judge) dropData(c *shell.Command, g gravity, instead, sql string) {
	if g == nowhere || shell.Parse(c.Args, "").Has("--dry-run|--dryrun|--pretend|--dump-sql") {
		return
	}
	if production, scratch := j.target(c, sql); production || g == unlessScratch && !scratch {
		reason := "`" + shown(c.Name) + "` would delete data or infrastructure that may be in production"
		j.record(refusal(destroyRemoteData, reason).instead("", instead))
	}
}

// target reports what the words of a command, its wrappers and its variables say about where it acts.
func (j *judge) target(c *shell.Command, sql string) (production, scratch bool) {
	words := slices.Concat(c.Args, c.Via, c.Inherited, []string{sql, c.Loaded})
	words = append(words, strings.TrimPrefix(strings.TrimPrefix(c.Dir, j.project), j.home))
	for name := range j.targets {
		value, _ := c.Lookup(name)
		words = append(words, value)
	}
	j.each(shell.Secrets(words...), func(s exposure) { words = append(words, s.what) })
	text := strings.ReplaceAll(strings.ToLower(strings.Join(words, " ")), "127.0.0.1", "localhost")
	for word := range strings.FieldsFuncSeq(withoutTopLevelDomains(text),
		func(r rune) bool { return !isLetterOrDigit(r) }) {
		word = strings.TrimSuffix(strings.TrimRight(word, "0123456789"), "db")
		// Some names may have no separator, as in shopprod.
		joined := shell.Among(word, "*prod|*production") && !shell.Among(word, "non*|pre*|re*")
		production = production || joined || shell.Among(word, productionWords)
		scratch = scratch || shell.Among(word, scratchWords)
	}
	return production, scratch
}

// withoutTopLevelDomains cuts the ends off hosts such as db.acme.dev, as those say nothing of what a host is for.
func withoutTopLevelDomains(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !isLetterOrDigit(r) && r != '.' && r != '-' })
	for i, word := range words {
		if word[0] != '.' && shell.Among(word, "*.*.dev|*.*.test|*.*.live|*.*.ci") && !strings.Contains(word,
			"settings.") {
			words[i] = word[:strings.LastIndexByte(word, '.')]
		}
	}
	return strings.Join(words, " ")
}

// statementGravity judges statements that are separated by semicolons. Emptying
// a table is everyday work in a database that compose runs.
func statementGravity(sql string, inCompose bool) (g gravity) {
	for statement := range strings.SplitSeq(strings.ToLower(sql), ";") {
		statement = strings.Join(strings.Fields(statement), " ")
		for _, flag := range [...]string{"--command=", "--execute=", "--eval=", "--query=", "-c", "-e"} {
			statement = strings.TrimPrefix(statement, flag)
		}
		everyRow := !strings.Contains(statement, " where ") || shell.Among(statement, vacuousConditions)
		switch {
		case shell.Among(statement, droppingStatements):
			return unlessScratch
		case !everyRow:
		case shell.Among(statement, emptyingStatements) && !inCompose:
			return unlessScratch
		case shell.Among(statement, emptyingStatements+"|"+overwritingStatements):
			g = inProduction
		}
	}
	return g
}

// requestGravity judges a request to an HTTP API by its method, its path and its body.
func requestGravity(c *shell.Command) (g gravity) {
	if !shell.Among(c.Name, httpClients) && !c.Is("gh|glab|az api|rest") {
		return nowhere
	}
	const methodFlags = "-X|--request|--method|-method|-m"
	o := shell.Parse(c.Args, curlFlags+"|"+methodFlags)
	deletes := strings.EqualFold(o.Value(methodFlags), "DELETE") || strings.EqualFold(o.Operand(0), "DELETE")
	body := strings.ToLower(strings.Join(c.Args, " "))
	if strings.Contains(body, "mutation") && shell.Among(body, erasingMutations) {
		return unlessScratch
	}
	for _, url := range slices.Concat(o.Operands, o.Values("--url")) {
		url, _, _ = strings.Cut(strings.ToLower(url), "?")
		parts := strings.Split(strings.Trim(url, "/"), "/")
		switch {
		case shell.Among(url, "*/_delete_by_query") && strings.Contains(body, "match_all"),
			strings.Contains(body, "<delete><query>*:*"): // Solr's
			return unlessScratch
		case shell.Among(url, "*/_delete_by_query|*/purge|*/truncate"):
			g = inProduction
		case !deletes:
		case endsInWholeResource(parts), shell.Among(url, "*/git/refs/heads/main|*/git/refs/heads/master"):
			return unlessScratch
		case len(parts) > 1 && shell.Among(parts[len(parts)-2], "*:9200|*:9243|*:5984"): // an index, or a CouchDB
			return unlessScratch
		case shell.Among(url, "*:9200/*|*:9243/*|*/contents") && !strings.Contains(url, "/_doc/"):
			g = inProduction
		}
	}
	return g
}

// endsInWholeResource reports whether the parts of a URL name a whole repository, project or database, or all indexes.
func endsInWholeResource(parts []string) bool {
	last := len(parts) - 1
	switch {
	case last >= 2 && shell.Among(parts[last-2], "repos|repositories"): // an owner and a name
		return true
	case last >= 1 && shell.Among(parts[last-1], wholeResources):
		return true
	}
	return last >= 1 && (parts[last] == "_all" || parts[last] == "*")
}
