package wrap

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store/dotenv"
)

const (
	environment = "the environment"
	commandLine = "the command line"
	// maxFile is large since a client may keep its state among its settings.
	maxFile = 64 << 20
)

// A config is a client's settings as it will see them.
type config struct {
	Client
	// layers are in rising order of precedence.
	layers []layer
	// envFile has variables under the environment's, as JSON.
	envFile layer
	// given is what the person has put where sec overrides the settings, as JSON.
	given string
}

type layer struct {
	from string
	json gjson.Result
	// isDoubtful says that it is a project's which the client does not trust yet, and isFixed that it beats sec's.
	isDoubtful, isFixed bool
}

// readJSON takes a missing file for an empty one. Its errors quote nothing of the file.
func readJSON(path string) (gjson.Result, error) {
	// A client's state may hold what JavaScript allows and Settings do not, such as half a surrogate pair.
	if text, err := files.Read(path, maxFile); err == nil && gjson.ValidBytes(text) {
		return gjson.ParseBytes(text), nil
	}
	s, err := agent.ReadCommentedSettings(path)
	if err != nil {
		return gjson.Result{}, err
	}
	return s.Get("@this"), nil
}

func readConfig(client Client, dir string) (*config, error) {
	c, api := &config{Client: client, given: "{}"}, client.API
	users := slices.Clone(api.Files)
	for _, profile := range c.Args.uses(api.ProfileOptions...) {
		users = append(users, fmt.Sprintf(api.ProfileFile, profile.value))
	}
	for _, path := range users {
		c.layers = append(c.layers, layer{from: path})
	}
	isDoubtful := !c.trusts(dir)
	for _, folder := range slices.Backward(paths.Upward(dir)) {
		for _, name := range api.ProjectFiles {
			path := filepath.Join(folder, name)
			if !slices.ContainsFunc(users, func(own string) bool { return paths.SameFile(own, path) }) {
				c.layers = append(c.layers, layer{from: path, isDoubtful: isDoubtful})
			}
		}
	}
	var err error
	for i, l := range c.layers {
		if c.layers[i].json, err = readJSON(l.from); err != nil {
			return nil, err
		}
	}
	if err := c.readGiven(); err != nil {
		return nil, err
	}
	for _, path := range api.FixedFiles {
		fixed, _ := readJSON(path) // what this user cannot read, the client cannot either
		c.layers = append(c.layers, layer{from: path, json: fixed, isFixed: true})
	}
	c.readEnvFile(dir, isDoubtful)
	return c, nil
}

// readGiven adds the layer of the person's own overrides.
func (c *config) readGiven() error {
	from := commandLine
	if text := os.Getenv(c.API.SettingsVariable); text != "" {
		c.given, from = string(jsonc.ToJSON([]byte(text))), c.API.SettingsVariable
	}
	for _, given := range c.Args.uses(c.API.FileOption) {
		if c.given = given.value; !strings.HasPrefix(strings.TrimSpace(c.given), "{") {
			text, err := files.Read(given.value, maxFile)
			if err != nil {
				return err
			}
			c.given, from = files.Text(text), given.value
		}
	}
	for _, given := range c.Args.uses(c.API.KeyOptions...) {
		key, text, _ := strings.Cut(given.value, "=")
		parsed := struct{ Value any }{strings.Trim(text, `"'`)}
		_ = toml.Unmarshal([]byte("Value = "+text), &parsed) // what is not TOML is a string
		if changed, err := sjson.Set(c.given, strings.TrimSpace(key), parsed.Value); err == nil {
			c.given = changed
		}
	}
	if !gjson.Valid(c.given) {
		return fmt.Errorf("the settings in %s are not valid JSON", from)
	}
	c.layers = append(c.layers, layer{from: from, json: gjson.Parse(c.given)})
	return nil
}

func (c *config) readEnvFile(dir string, isDoubtful bool) {
	folders := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	for _, folder := range append(folders, paths.Home()) {
		for _, name := range c.API.EnvFiles {
			path := filepath.Join(folder, name)
			text, err := files.Read(path, maxFile)
			if err != nil {
				continue
			}
			variables := "{}"
			// Line by line, since the client passes over one that it cannot read.
			for line := range strings.Lines(files.Text(text)) {
				if entries, _ := dotenv.Parse(line); len(entries) == 1 {
					variables, _ = sjson.Set(variables, gjson.Escape(entries[0].Name), entries[0].Value)
				}
			}
			isUsers := paths.SameFile(folder, paths.Home())
			c.envFile = layer{from: path, json: gjson.Parse(variables), isDoubtful: isDoubtful && !isUsers}
			return
		}
	}
}

// trusts reports whether the client would send its login to an address that the project in dir chose.
func (c *config) trusts(dir string) bool {
	trust := c.API.Trust
	switch {
	case trust.File == "":
		return true
	case c.Args.has(trust.Doubts...) != "":
		return false
	case c.Args.has(trust.Options...) != "" || isOn(os.Getenv(trust.Variable)):
		return true
	}
	record, _ := readJSON(trust.File)
	for ; ; dir = filepath.Dir(dir) {
		// An answer for a nearer folder beats one further up.
		if answer := record.Get(fmt.Sprintf(trust.Key, gjson.Escape(dir))); answer.Exists() {
			return slices.Contains(trust.Values, answer.String())
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// A finding is a value, and the layer that it comes from.
type finding struct {
	value string
	layer
}

// find returns all values of a variable or a setting, the one in force first. Either name may be empty.
func (c *config) find(variable, setting string) (found []finding) {
	add := func(l layer, key string) {
		if value := l.json.Get(key).String(); key != "" && value != "" {
			found = append(found, finding{value, l})
		}
	}
	for _, l := range slices.Backward(c.layers) {
		add(l, setting)
	}
	if value := os.Getenv(variable); value != "" {
		found = append(found, finding{value, layer{from: environment}})
	}
	add(c.envFile, variable)
	return found
}

// variable returns a variable as the client will have it, but never by the word of a doubtful project.
func (c *config) variable(name string) string {
	setting := ""
	if c.API.FileOption != "" {
		setting = c.VariablesKey + "." + name
	}
	for _, f := range c.find(name, setting) {
		if !f.isDoubtful {
			return f.value
		}
	}
	return ""
}

// address returns the base URL that is set for an endpoint, which may be none, and where.
func (c *config) address(e agent.Endpoint) (base, from string, err error) {
	name := hint.Printable(cmp.Or(e.Variable, e.Setting))
	for _, word := range c.Program[:len(c.Program)-1] {
		if e.Variable != "" && strings.HasPrefix(word, e.Variable+"=") {
			return "", "", hint.With(fmt.Errorf("the command sets %s itself, which would lead round the filter", name),
				"set it before sec: %s=URL sec wrap -- AGENT", name)
		}
	}
	found := c.find(e.Variable, e.Setting)
	if len(found) == 0 {
		return "", "", nil
	}
	first := found[0]
	isVouchedFor := slices.ContainsFunc(found, func(f finding) bool { return !f.isDoubtful && f.value == first.value })
	switch {
	case first.isFixed:
		return "", "", fmt.Errorf("%s sets %s, and nothing can override that", first.from, name)
	case !isVouchedFor:
		return "", "", hint.With(
			fmt.Errorf("%s sets %s, but you have not told %s to trust this folder", first.from, name, c.Title),
			"your login would go to that address: if it is right, export %s with the same value", name)
	}
	return expanded(first.value), first.from, nil
}

// expanded fills in {env:NAME} and ${NAME}.
func expanded(text string) string {
	reference := regexp.MustCompile(`(?:\{env:|\$\{)(\w+)\}`)
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		return os.Getenv(reference.FindStringSubmatch(found)[1])
	})
}

func (c *config) checkObstacles() error {
	for _, o := range c.API.Obstacles {
		what, where := c.Args.has(o.Options...), commandLine
		if found := c.find(o.Variable, o.Setting); len(found) > 0 {
			if value := found[0].value; value == o.Value || o.Value == "" && isOn(value) {
				what, where = cmp.Or(o.Variable, o.Setting), found[0].from
			}
		}
		if what != "" {
			return hint.With(fmt.Errorf("%s cannot be filtered with %s in %s: %s", c.Title, what, where, o.Why),
				"the hooks work all the same: sec hooks install")
		}
	}
	return nil
}
