package shape

import "bytes"

// userFlag is the rule for curl's -u user:password.
func (s *scan) userFlag(at int) {
	i := s.skip(at+len(" -u"), blank, 1)
	if s.at(at) == '-' {
		if i = at + len("--user "); !s.has(at, "--user") || s.at(i-1) != ' ' && s.at(i-1) != '=' {
			return
		}
	}
	v := s.value(i)
	if colon := bytes.IndexByte(s.text[v.start:v.end], ':'); colon >= 0 && colon < maxName && !v.spaced {
		v.start += colon + 1
		needs := barGenerated
		if s.follows(at, "curl") {
			needs = barChosen
		}
		s.judge(v, needs)
	} else if s.at(v.end) == ':' && s.follows(at, "curl") {
		s.judge(v, barLong) // a key in place of the user
	}
}

// passwordFlag is the rule for -p, in the programs where it does not mean a port or parents.
func (s *scan) passwordFlag(at int) {
	i := at + len(" -p")
	if s.at(i) == ' ' && s.follows(at, "sshpass", " login", "mongo") {
		s.judge(s.value(i+1), barChosen)
	} else if s.at(i) != ' ' && s.follows(at, "mysql", "mariadb", "sshpass") {
		s.judge(s.value(i), barChosen)
	}
}

// redisFlag is the rule for redis-cli's -a.
func (s *scan) redisFlag(at int) {
	if s.follows(at, "redis-cli", "valkey-cli") {
		s.judge(s.value(at+len(" -a ")), barChosen)
	}
}

// identifiedBy is the rule for SQL's IDENTIFIED BY 'password', at the space before BY.
func (s *scan) identifiedBy(at int) {
	if i := at + len(" BY "); isQuote(s.char(i).r) && s.follows(at, "IDENTIFIED", "identified") {
		s.judge(s.value(i), barChosen)
	}
}
