package secret

// The word lists are switches, which cost nothing at start-up and do not allocate.

// qualifies reports whether word only tells one secret from another, as in TOKEN_PROD.
// The lone letters are what is left of V2 and B64.
func qualifies(word []byte) bool {
	switch string(word) {
	case "admin", "b", "backup", "base", "ci", "content", "contents", "data", "dev", "development", "encoded",
		"eu", "hex", "json", "live", "local", "new", "old", "pem", "plain", "plaintext", "prd", "previous",
		"primary", "prod", "production", "qa", "raw", "readonly", "ro", "rw", "sandbox", "secondary", "stage",
		"staging", "stg", "str", "string", "test", "testing", "uat", "us", "v", "val", "value":
		return true
	}
	return false
}

// startsSwitch reports whether a name that starts with word is a switch or a limit, as in USE_AUTH.
func startsSwitch(word []byte) bool {
	switch string(word) {
	case "allow", "ask", "disable", "enable", "has", "hide", "include", "is", "max", "min", "need", "needs", "no",
		"num", "require", "requires", "should", "show", "skip", "use", "with", "without":
		return true
	}
	return false
}

// describes reports whether word makes a name one of a fact about a secret, as in TOKEN_URL.
func describes(word []byte) bool {
	switch string(word) {
	case "account", "age", "alg", "algorithm", "alias", "args", "arn", "at", "attempts", "audience", "auth",
		"authentication", "backend", "bits", "bucket", "budget", "cache", "chars", "check", "checksum", "class",
		"cmd", "command", "config", "configured", "cost", "count", "date", "days", "digest", "dir", "directory",
		"disabled", "domain", "duration", "email", "enabled", "encoding", "endpoint", "engine", "env", "error",
		"exists", "expiration", "expire", "expired", "expires", "expiry", "fd", "field", "file", "filename",
		"files", "fingerprint", "flag", "flags", "folder", "format", "found", "hash", "header", "helper", "hint",
		"host", "hostname", "hours", "id", "ids", "index", "info", "interval", "issuer", "keychain", "keyring",
		"keystore", "kind", "label", "last", "len", "length", "level", "lifetime", "limit", "list", "location",
		"login", "manager", "masked", "max", "message", "method", "min", "minutes", "missing", "mode", "model",
		"mount", "ms", "msg", "name", "names", "namespace", "ok", "option", "options", "opts", "owner", "param",
		"path", "paths", "pattern", "permissions", "policy", "port", "prefix", "present", "project", "prompt",
		"provider", "redacted", "ref", "reference", "regex", "region", "required", "reset", "retries", "role",
		"rotation", "rounds", "scan", "scanning", "scope", "scopes", "seconds", "secs", "server", "set",
		"settings", "sha", "size", "sock", "socket", "source", "state", "status", "stdin", "store", "strategy",
		"style", "suffix", "table", "template", "threshold", "time", "timeout", "ttl", "type", "uri", "url",
		"usage", "used", "user", "username", "valid", "var", "variable", "version", "volume":
		return true
	}
	return false
}

// makesKeySecret reports whether a key of this sort is a secret, as in signingKey.
func makesKeySecret(word []byte) bool {
	switch string(word) {
	case "access", "account", "admin", "aes", "api", "app", "application", "auth", "bearer", "bot", "client",
		"consumer", "crypto", "decryption", "deploy", "encrypt", "encryption", "gpg", "hmac", "ingest",
		"integration", "jwt", "licence", "license", "master", "oauth", "pgp", "preshared", "priv", "private",
		"recovery", "refresh", "role", "rsa", "sas", "secret", "security", "server", "service", "session",
		"shared", "sign", "signing", "ssh", "ssl", "storage", "subscription", "tls", "unseal", "wallet",
		"webhook", "write":
		return true
	}
	return false
}

// makesKeyPlain reports whether a key of this sort is an index, a label or public, as in SORT_KEY.
func makesKeyPlain(word []byte) bool {
	switch string(word) {
	case "alt", "annotation", "anon", "arrow", "artifact", "attribute", "blob", "board", "bucket", "build",
		"cache", "child", "col", "column", "composite", "concurrency", "config", "context", "ctrl", "ctx",
		"current", "dedup", "dedupe", "default", "dest", "enter", "entry", "env", "escape", "event", "feature",
		"field", "file", "filter", "first", "flag", "foreign", "group", "grouping", "hash", "host", "hot", "i",
		"id", "idempotency", "index", "issue", "item", "jira", "job", "join", "kms", "label", "last", "layout",
		"leader", "locale", "lock", "lookup", "map", "menu", "message", "meta", "metadata", "metric", "modifier",
		"msg", "my", "n", "name", "new", "next", "node", "object", "old", "order", "parent", "partition", "path",
		"prefix", "press", "primary", "project", "property", "query", "queue", "range", "record", "redis", "reg",
		"registry", "restore", "routing", "row", "s", "search", "setting", "settings", "shard", "shift", "short",
		"shortcut", "site", "sort", "source", "space", "state", "tab", "tag", "target", "task", "the", "theme",
		"ticket", "toggle", "topic", "translation", "trigger", "unique":
		return true
	case "continuation", "cursor", "evaluated", "marker", "page", "pagination", "paging", "start": // a place in a list
		return true
	}
	return false
}

// makesAPIPlain reports whether an API of this sort is an address or a choice, as in GRAPHQL_API.
func makesAPIPlain(word []byte) bool {
	switch string(word) {
	case "admin", "android", "app", "backend", "base", "c", "client", "dev", "docker", "external", "fake",
		"frontend", "graphics", "graphql", "grpc", "http", "https", "internal", "k", "kube", "legacy", "limited",
		"local", "min", "mock", "ndk", "prod", "remote", "render", "rest", "s", "server", "staging", "target",
		"test", "v", "web", "win":
		return true
	}
	return false
}

// makesTokenPlain reports whether a token of this sort belongs to a parser, a model or a list of pages.
func makesTokenPlain(word []byte) bool {
	switch string(word) {
	case "after", "backward", "backwards", "before", "bos", "cancel", "cancellation", "change", "close", "cls",
		"color", "colour", "continuation", "continue", "creation", "cur", "current", "cursor", "delta", "design",
		"end", "ending", "eof", "eos", "eot", "expected", "first", "forward", "idempotency", "idempotent",
		"ident", "input", "keyword", "last", "left", "lex", "lexer", "lock", "lookahead", "marker", "mask",
		"more", "name", "next", "offset", "open", "operator", "output", "pad", "padding", "page", "pagination",
		"paginator", "paging", "parser", "peek", "per", "prev", "previous", "resume", "right", "scroll", "sep",
		"sequence", "skip", "special", "start", "starting", "stop", "sync", "syntax", "unexpected", "unk":
		return true
	case "concurrency", "correlation", "dedup", "dedupe", "deduplication", "fencing": // it tells requests apart
		return true
	}
	return false
}

// makesPassPlain reports whether a pass (or a pwd) of this sort is a step, a result or a folder.
func makesPassPlain(word []byte) bool {
	switch string(word) {
	case "all", "ask", "band", "by", "compiler", "count", "current", "did", "fastcgi", "final", "first", "high",
		"last", "low", "multi", "must", "n", "next", "old", "one", "opt", "orig", "original", "prev", "proxy",
		"render", "saved", "second", "shadow", "should", "single", "start", "test", "tests", "third", "total",
		"two", "uwsgi":
		return true
	}
	return false
}

// makesSecretPlain reports whether this sort of secret is the name of a Kubernetes object.
func makesSecretPlain(word []byte) bool {
	switch string(word) {
	case "create", "existing", "external", "pull", "sealed", "tls":
		return true
	}
	return false
}

// isAccount reports whether word names something that one logs in to, as in dbPass.
func isAccount(word []byte) bool {
	switch string(word) {
	case "account", "admin", "auth", "basic", "become", "bind", "cert", "database", "db", "email", "ftp", "http",
		"key", "keystore", "ldap", "login", "mail", "pg", "proxy", "redis", "registry", "root", "sftp", "smtp",
		"sql", "ssh", "store", "sudo", "user", "vpn", "wifi":
		return true
	}
	return false
}

// isChat reports whether word names a service whose webhook addresses are credentials.
func isChat(word []byte) bool {
	switch string(word) {
	case "chat", "dingtalk", "discord", "feishu", "lark", "mattermost", "slack", "teams", "zapier":
		return true
	}
	return false
}

// isService reports whether word names a service that people hold keys to.
func isService(word []byte) bool {
	switch string(word) {
	case "adyen", "age", "airtable", "algolia", "anthropic", "artifactory", "aws", "azure", "bedrock",
		"bitbucket", "braintree", "brevo", "buildkite", "cargo", "circleci", "claude", "clerk", "cloudflare",
		"codecov", "cohere", "datadog", "dd", "deepgram", "deepseek", "digitalocean", "discord", "docker",
		"dockerhub", "doppler", "elastic", "elevenlabs", "firebase", "fly", "gcp", "gemini", "gh", "gitea",
		"github", "gitlab", "google", "grafana", "groq", "heroku", "hetzner", "hf", "honeycomb", "hubspot",
		"huggingface", "intercom", "langchain", "langsmith", "linear", "linode", "mailchimp", "mailgun",
		"mapbox", "maps", "mariadb", "minio", "mistral", "mixpanel", "mongo", "mongodb", "mysql", "neon",
		"netlify", "newrelic", "notion", "npm", "nuget", "okta", "openai", "openrouter", "pagerduty", "paypal",
		"perplexity", "pinecone", "plaid", "planetscale", "postgres", "postgresql", "postmark", "pypi", "rabbit",
		"rabbitmq", "railway", "replicate", "resend", "segment", "sendgrid", "sentry", "serp", "serpapi",
		"shopify", "slack", "snyk", "sonar", "square", "stripe", "supabase", "tavily", "telegram", "together",
		"twilio", "vault", "vercel", "wandb", "xai", "zendesk":
		return true
	}
	return false
}
