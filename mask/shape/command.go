package shape

import (
	"bytes"

	"github.com/sec/sec/internal/secret"
)

// A passwordFlag is an option that takes a password in some programs, and a port or a path in others.
type passwordFlag struct {
	flag     string // with a space after it, unless the password is joined to it
	programs []string
}

var passwordFlags = [...]passwordFlag{
	{" -p ", []string{"sshpass", " login", "mongo", "cqlsh", "cypher-shell", "xfreerdp", "rdesktop"}},
	{" -p ", []string{"-keychain", "psexec"}},
	{" /p ", []string{"signtool"}},
	{" /p:", []string{"freerdp"}},
	{" -A ", []string{"snmp"}},
	{" -X ", []string{"snmp"}},
	{" -p", []string{"mysql", "mariadb", "sshpass", "7z ", "7za ", "7zz ", "7z.exe ", "rar ", "rar.exe "}},
	{" -hp", []string{"rar ", "rar.exe "}},
	{" -pw ", []string{"plink", "pscp", "psftp", "putty"}},
	{" -P ", []string{"zip ", "sqlcmd", "bcp ", "isql", "osql", "tsql", "ipmitool", "ssh-keygen"}},
	{" -P ", []string{"mosquitto_"}}, //nolint:misspell // the MQTT broker
	{" -a ", []string{"redis-cli", "redis-benchmark", "valkey-cli", "keydb-cli"}},
	{" -w ", []string{"ldap", "-password "}}, // the second is macOS's security
	{" -k ", []string{"openssl"}},
	{" -K ", []string{"openssl"}},
	{" -N ", []string{"ssh-keygen"}},
}

// flag is the rule for the options in passwordFlags, at the space before one.
func (s *scan) flag(at int) {
	for k := range passwordFlags {
		f := &passwordFlags[k]
		if i := at + len(f.flag); s.has(at, f.flag) && s.at(i) != ' ' && s.follows(at+1, f.programs...) {
			s.judge(s.value(i), chosen)
			return
		}
	}
}

// userFlag is the rule for curl's -u user:password, and Samba's -U user%password.
func (s *scan) userFlag(at int) {
	i := s.skip(at+len(" -u"), blank, 1)
	if s.at(at) == '-' {
		if i = at + len("-user "); !s.has(at, "-user ") && !s.has(at, "-user=") {
			return
		}
	}
	v, sign := s.value(s.skipBlanks(i)), byte(':')
	if s.follows(at, "smb", "rpcclient", "winexe", "samba-tool", "net ads") {
		sign = '%'
	} else if s.follows(at, "lftp") {
		sign = ','
	}
	needs := generated
	if sign != ':' || s.follows(at, "curl") {
		needs = chosen
	}
	if v.quoted && s.at(v.end-1) == ':' && v.end > v.start {
		v.end--
	}
	if cut := bytes.IndexByte(s.of(v.extent), sign); cut >= 0 && cut < maxName && !v.spaced {
		v.start += cut + 1
		s.judge(v, needs)
	} else if s.at(v.end) == ':' && needs == chosen {
		if needs = lengthy; secret.Scrambled(s.sampleOf(v.extent)) {
			needs = chosen
		}
		s.judge(v, needs) // a key in place of the user
	}
}

// lastArgument judges the last word of the command that goes on at i.
func (s *scan) lastArgument(i int, needs threshold) {
	var last value
	for limit := i + maxReach/2; i < limit && s.at(i) == ' ' && !containsByte("|&;>#", s.at(i+1)); {
		v := s.value(s.skipBlanks(i))
		if v.after <= i+1 {
			break
		}
		last, i = v, v.after
	}
	if last.end > last.start {
		s.judge(last, needs)
	}
}

// batchFlag is the rule for htpasswd's -b, with which the password comes last. It starts at "pass".
func (s *scan) batchFlag(at int) {
	if i := at + len("passwd"); s.endsWith(at, "ht") && s.has(at, "passwd -") {
		if end := s.skip(i+len(" -"), letter, len("nbBc")); bytes.IndexByte(s.text[i:end], 'b') >= 0 {
			s.lastArgument(end, chosen)
		}
	}
}

// accountCommands take an account's name and then its password.
var accountCommands = [...]string{
	"rabbitmqctl add_user ", "rabbitmqctl change_password ", "rabbitmqctl authenticate_user ",
	"wpa_passphrase ", "net user ",
}

// accountCommand is the rule for one of them.
func accountCommand(command string) func(*scan, int) {
	return func(s *scan, at int) {
		if s.has(at, command) && s.startsWord(at) {
			if account := s.value(at + len(command)); s.at(account.after) == ' ' {
				s.judge(s.value(account.after+1), chosen)
			}
		}
	}
}

// pipedPassword is the rule for what echo hands to a program that reads a password.
func (s *scan) pipedPassword(at int) {
	const longestReader = 96
	if !s.has(at, "echo ") {
		return
	}
	start := at + len("echo ")
	if s.has(start, "-n ") {
		start += len("-n ")
	}
	v := s.value(start)
	if v.spaced || v.after-at > maxReach/2 || !s.has(v.after, " | ") {
		return
	}
	end, _ := s.skipEscaped(v.after+len(" | "), dotted|slash|blank, longestReader)
	switch reader := s.text[v.after:end]; {
	case bytes.Contains(reader, []byte("chpasswd")):
		v.start += bytes.IndexByte(s.of(v.extent), ':') + 1
		s.judge(v, chosen)
	case bytes.Contains(reader, []byte("sudo -S")), containsAnyFold(reader, "password-stdin", "passwd --stdin"):
		s.judge(v, chosen)
	}
}

// netUse is the rule for the word after the /user:name of Windows' net use.
func (s *scan) netUse(at int) {
	// A share such as \\nas would read as a line break to follows.
	if s.hasFold(at, "/user:") && containsAnyFold(s.text[max(0, at-maxFollow):at], "net use") {
		if user := s.word(at); s.at(user.after) == ' ' {
			s.judge(s.value(user.after+1), chosen)
		}
	}
}

// secureString is the rule for PowerShell's ConvertTo-SecureString, at its dash.
func (s *scan) secureString(at int) {
	if !s.has(at, "-SecureString ") {
		return
	}
	i := at + len("-SecureString ")
	for options := 0; options < len("SAF") && s.at(i) == '-'; options++ { // -String, -AsPlainText, -Force
		i = s.skip(i, letter|dash, len("-AsPlainText")) + 1
	}
	s.judge(s.value(i), chosen)
}

// identifiedBy is the rule for SQL's IDENTIFIED BY password, at the space before BY.
func (s *scan) identifiedBy(at int) {
	if s.at(at+1) == 'b' && !s.endsWith(at, "identified") && !s.endsWith(at, "_password") {
		return
	}
	if !s.follows(at, "IDENTIFIED", "identified") {
		return
	}
	// In prose, things are identified by their names.
	isSQL := s.at(at+1) == 'B' || s.follows(at, "create user", "alter user", "create role", "database link", "grant ")
	if v := s.value(at + len(" BY ")); v.quoted || isSQL {
		s.judge(v, chosen)
	}
}

// oracleLogin is the rule for user/password@database, at sqlplus or in a JDBC driver's thin:.
func (s *scan) oracleLogin(at int) {
	const longestOption = len("-silent ")
	user := at + len("hin:")
	if s.has(at, "sqlplus ") {
		if user = at + len("sqlplus "); s.at(user) == '-' {
			user = s.skip(user, letter|dash, longestOption) + 1
		}
	} else if !s.has(at-1, "thin:") {
		return
	}
	if end := s.skip(user, base62|underscore|dollar, maxName); end > user && s.at(end) == '/' {
		s.judge(s.upTo(s.value(end+1), '@'), chosen)
	}
}

// bundlerLogin is the rule for the login that Bundler keeps under a gem server's name.
func (s *scan) bundlerLogin(at int) {
	if s.has(at, "bundle config ") {
		s.lastArgument(at+len("bundle config"), generated)
		return
	}
	if !s.has(at, "BUNDLE_") {
		return
	}
	name := extent{at, s.skip(at, upper36|underscore, maxName)}
	isHost := bytes.Contains(s.of(name), []byte("__")) && !containsAnyFold(s.of(name), "_build__", "_local__", "_gem__")
	if i, how := s.separator(name.end); isHost && (how == tight || how == loose) {
		s.judge(s.value(i), chosen)
	}
}
