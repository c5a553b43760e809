package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sec/sec/guard/shell"
)

// A reader is a program that prints what it reads: its files, or else its
// standard input. Any other program is taken to use its input, not to print it.
type reader struct {
	pattern string // as for shell.Command.Match
	valued  string // its flags that take a value
	input   string // those of them that name a file to read
	output  string // those that send the output to a file
	effect  effect
}

type effect int

const (
	copies       effect = iota // the text comes out as it went in
	selects                    // parts of it come out
	garbles                    // it comes out in a form that the mask does not know
	copiesToDash               // it copies a file, to the output only if the target is -
	filters                    // it prints its standard input, and no file that it is given
	printsArgs                 // its arguments come out, not files
)

var readers = [...]reader{
	{pattern: "cat|gcat|tac|less|more|most|pg|uniq|zcat|zless|bzcat|xzcat|zstdcat|pv|sponge"},
	{pattern: "sort|shuf", valued: "-k|-t|-n", output: "-o|--output"},
	{pattern: "head|tail|ghead|gtail", valued: "-n|-c", effect: selects},
	{pattern: "bat|batcat|ccat|pygmentize|highlight|glow|rich|view|vim|vi|nvim|nano|ex|ed|emacs",
		valued: "-l|--language|-r|--line-range|-c", effect: selects},
	{pattern: "nl|strings|column|fold|fmt|pr|paste|join|comm|expand|unexpand|col|colrm|ts|look|iconv|dos2unix|" +
		"csvlook|xmllint|gron|json_pp|fx|jless|lolcat|m4|tabulate|csvcut|in2csv|yamlfmt|ansi2txt|ov|moar|tspin",
		effect: selects},
	{pattern: "base64|gbase64|basenc|xxd", valued: "-w|-l|-c|-s", input: "-i|--input", output: "-o|--output",
		effect: selects},
	{pattern: "od|hexdump|hd|hexyl|base32|rev|uuencode", effect: garbles},
	{pattern: "gzip|gunzip|bzip2|xz|zstd -c|--stdout", effect: selects},
	{pattern: "gzip|gunzip|bzip2|xz|zstd $", effect: filters},
	{pattern: "diff|colordiff|sdiff|diff3|delta|difft|icdiff|vimdiff !-q|--brief",
		valued: "-x|--exclude|-U|-I|--label", effect: selects},
	{pattern: "cmp -l|-b|--verbose|--print-bytes", effect: garbles},
	{pattern: "crudini --get", effect: selects},
	{pattern: "mlr|xsv|qsv|toml|xq|hcl2json", effect: selects},
	{pattern: "plutil -p", effect: selects},
	{pattern: "fzf -f|--filter", valued: "-f|--filter", effect: selects},
	{pattern: "gpg|gpg2 --dearmor|--enarmor", output: "-o|--output", effect: selects},
	{pattern: "sqlite3", effect: selects},
	{pattern: "tar|gtar|bsdtar -O|--to-stdout", valued: "-C", effect: selects},
	{pattern: "tar|gtar|bsdtar -c|--create ~-", valued: "-f|-C|--exclude", effect: selects},
	{pattern: "tar|gtar|bsdtar xO|xzO", effect: filters},
	{pattern: "tar|gtar|bsdtar xOf|xzOf|xfO|xzfO", effect: selects},
	{pattern: "unzip -p|-c", effect: selects},
	{pattern: "gsutil|rclone|mc|s3cmd cat", effect: selects},
	{pattern: "gcloud storage cat", effect: selects},
	{pattern: "aws s3 cp", effect: copiesToDash},
	{pattern: "gsutil|docker|podman cp", effect: copiesToDash},
	{pattern: "logger -s|--stderr", effect: printsArgs},
	{pattern: "openssl rsa|ec|pkey|dsa|pkcs8 !-pubout|-pubin|-noout|-RSAPublicKey_out", input: "-in", output: "-out",
		effect: selects},
	{pattern: "openssl rsa|ec|pkey|dsa -text !-pubin", input: "-in", output: "-out", effect: selects},
	{pattern: "openssl pkcs12 -nodes|-noenc !-nokeys|-noout|-export", input: "-in", output: "-out",
		valued: "-passin|-password", effect: selects},
	{pattern: "openssl base64|enc !-k|-K|-pass|-aes*", input: "-in", output: "-out", effect: selects},
	{pattern: "figlet|cowsay|yes|expr|banner|toilet", effect: printsArgs},
}

// reader prints what a program that shows its input would, and reports whether c is one.
func (j *judge) reader(c *shell.Command) bool {
	switch c.Name {
	case "grep", "egrep", "fgrep", "ggrep", "zgrep", "rg", "ag", "ack", "ugrep":
		j.grep(c)
	case "sed", "gsed":
		j.sed(c)
	case "awk", "gawk", "mawk", "nawk":
		j.awk(c)
	case "cut", "gcut":
		j.cut(c)
	case "jq", "yq", "gojq", "jaq", "tomlq", "dasel":
		j.jq(c)
	case "tr":
		c.Print(secretLines(c.Stdin()) + j.secretFileNames(c, nil))
	case "tee":
		o := shell.Parse(c.Args, "")
		for _, file := range o.Operands {
			c.WriteFile(file, c.Stdin(), o.Has("-a|--append"))
		}
		c.Print(c.Stdin())
	case "envsubst":
		j.envsubst(c)
	default:
		return j.plainReader(c)
	}
	return true
}

func (j *judge) plainReader(c *shell.Command) bool {
	for _, r := range readers {
		args, ok := c.Match(r.pattern)
		if !ok {
			continue
		}
		o := shell.Parse(args, r.valued+"|"+r.input+"|"+r.output)
		if c.Name == "sponge" && len(o.Operands) > 0 {
			c.WriteFile(o.Operands[0], c.Stdin(), o.Has("-a"))
			return true
		}
		text := input(c, append(o.Values(r.input), o.Operands...))
		if len(o.Operands) > 0 && len(subcommands(args)) == 0 { // each may be a flag's value, as in fold -w 40
			text += shell.Secrets(c.Stdin())
		}
		switch {
		case r.effect == filters:
			text = secretLines(c.Stdin())
		case r.effect == copiesToDash && o.Operand(-1) != "-":
			text = shell.Unknown
		case r.effect == printsArgs:
			text = shell.Unknown + shell.Secrets(args...) + shell.Secrets(c.Stdin())
		case r.effect == garbles || o.Has("-c") && shell.Among(c.Name, "head|tail"):
			text = j.garbled(text)
		case r.effect == copies && c.Name != "sort" && len(o.Operands) < len(args): // as by cat -n, its lines change
			text = secretLines(text)
		case r.effect == selects && len(o.Operands) == 0:
			text = secretLines(text) + j.secretFileNames(c, nil)
		case r.effect == selects:
			text = secretLines(text)
		}
		printOrSave(c, o.Value(r.output), text)
		return true
	}
	return false
}

// input returns the content of files, or the standard input if there are none.
func input(c *shell.Command, files []string) string {
	if len(files) == 0 {
		return c.Stdin()
	}
	var text strings.Builder
	for _, file := range files {
		text.WriteString(c.ReadFile(file))
	}
	return text.String()
}

// printOrSave sends a command's output to the file that a flag named, if any.
func printOrSave(c *shell.Command, file, text string) {
	if file == "" || file == "-" {
		c.Print(text)
	} else {
		c.WriteFile(file, text, false)
	}
}

// envsubst fills in the variables of a template that the line itself gives.
func (j *judge) envsubst(c *shell.Command) {
	template := c.Stdin()
	c.Print(secretLines(template))
	for _, after := range strings.Split(template, "$")[1:] {
		if name := leadingName(strings.TrimPrefix(after, "{")); name != "" {
			c.Print(c.Get(name))
		}
	}
}

func leadingName(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, isNameRune))]
}

func isNameRune(r rune) bool {
	return r == '_' || r < utf8.RuneSelf && isLetterOrDigit(r)
}

func isLetterOrDigit(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// program splits a filter's operands into its script and its files. The script
// is the first operand, unless flags gave it.
func program(o shell.Options, flags string) (scripts, files []string) {
	if o.Has(flags) || len(o.Operands) == 0 {
		return o.Values(flags), o.Operands
	}
	return o.Operands[:1], slices.Clone(o.Operands[1:])
}
