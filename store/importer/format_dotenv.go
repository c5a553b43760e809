package importer

import (
	"errors"
	"os"

	"github.com/sec/sec/store/dotenv"
)

// dotenvFormat reads NAME=VALUE lines. Of a $NAME without braces it asks the file, the
// environment and stored, which may be nil, whether that is a variable or part of a password.
type dotenvFormat struct {
	byLines
	stored func(name string) bool
}

func (f dotenvFormat) parse(text string) (entries []entry, err error) {
	lines, err := dotenv.Parse(text)
	if fault, ok := errors.AsType[dotenv.SyntaxError](err); ok {
		return nil, syntaxError{fault.Line, err}
	}
	inFile := map[string]bool{}
	for _, line := range lines {
		inFile[line.Name] = true
	}
	isSet := func(name string) bool {
		_, inherited := os.LookupEnv(name)
		isStored := f.stored != nil && f.stored(name)
		return inFile[name] || inherited || isStored
	}
	for _, line := range lines {
		if line.Bare {
			continue
		}
		e := entry{path: line.Name, value: line.Value, line: line.Line, text: span{line.Start, line.End}}
		e.exported, e.refers = line.Exported, line.Refers(isSet) || line.IsCommand()
		if line.Doubt != nil {
			e.doubt = line.Doubt
		}
		entries = append(entries, e)
	}
	return entries, nil
}
