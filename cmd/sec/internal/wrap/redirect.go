// Package wrap points an agent at the filter: it finds each address at which
// the client would look for its model, and gives it the filter's in place of that.
package wrap

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/hint"
)

// A Launch is how to start an agent behind a filter.
type Launch struct {
	Argv []string
	// Variables are for the agent, and WayOut for the filter: the proxy and the roots in the client's settings.
	Variables, WayOut map[string]string
	Routes            proxy.Routes
	// Exposed says that the filter's URL is on the command line.
	Exposed bool
	// Notes are for the person.
	Notes []string
}

// AnyProgram returns the profile of a program that sec does not know, with the variables that vendors' libraries read.
func AnyProgram() agent.Profile {
	const anthropic, gemini = "https://api.anthropic.com", "https://generativelanguage.googleapis.com"
	openAI := cmp.Or(os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_BASE"), "https://api.openai.com/v1")
	api := agent.ModelAPI{Endpoints: []agent.Endpoint{
		{Variable: "ANTHROPIC_BASE_URL", Usual: cmp.Or(os.Getenv("ANTHROPIC_API_BASE"), anthropic)},
		{Variable: "OPENAI_BASE_URL", Usual: openAI},
		{Variable: "OPENAI_API_BASE", Usual: openAI},
		{Variable: "GOOGLE_GEMINI_BASE_URL", Usual: gemini},
		{Variable: "CODE_ASSIST_ENDPOINT", Usual: "https://cloudcode-pa.googleapis.com"},
		{Variable: "OPENROUTER_API_BASE", Usual: "https://openrouter.ai/api/v1"},
	}}
	for variable := range strings.FieldsSeq(`ANTHROPIC_API_BASE ANTHROPIC_API_URL ANTHROPIC_VERTEX_BASE_URL
		GEMINI_API_BASE GOOGLE_VERTEX_BASE_URL AZURE_OPENAI_ENDPOINT AZURE_API_BASE
		COPILOT_PROVIDER_BASE_URL COPILOT_API_URL OPENROUTER_BASE_URL`) {
		api.Endpoints = append(api.Endpoints, agent.Endpoint{Variable: variable})
	}
	return agent.Profile{Title: "the program", API: api}
}

// A redirection is a Launch in the making.
type redirection struct {
	Launch
	*config
	// settings are the keys to override, with their values.
	settings map[string]any
}

// Redirect returns the launch of a client in dir. private is a folder for a file of settings.
func Redirect(client Client, dir, private string, routes proxy.Routes) (Launch, error) {
	c, err := readConfig(client, dir)
	if err != nil {
		return Launch{}, err
	}
	if err := c.checkObstacles(); err != nil {
		return Launch{}, err
	}
	r := &redirection{config: c, settings: map[string]any{}}
	r.Routes, r.Variables = routes, map[string]string{}
	for _, endpoint := range c.API.Endpoints {
		if err := r.redirect(endpoint); err != nil {
			return Launch{}, err
		}
	}
	if err := r.redirectProviders(); err != nil {
		return Launch{}, err
	}
	if err := r.redirectRegistry(private); err != nil {
		return Launch{}, err
	}
	r.keepLogin()
	r.bypassProxy()
	err = r.override(private)
	return r.Launch, err
}

func (r *redirection) redirect(e agent.Endpoint) error {
	base, from, err := r.address(e)
	if err != nil {
		return err
	}
	route := proxy.Destination{Base: base}
	if base == "" {
		if route.Base = e.Usual; e.Usual == "" {
			return nil
		}
		for _, c := range e.Cases {
			route.Cases = append(route.Cases, proxy.Case(c))
		}
		for variable, value := range e.AsUsual {
			r.Variables[variable] = cmp.Or(os.Getenv(variable), value)
		}
	}
	local, err := r.Routes.Add(route)
	if err != nil {
		return fmt.Errorf("%s in %s %w", hint.Printable(cmp.Or(e.Variable, e.Setting)), cmp.Or(from, environment), err)
	}
	if e.Variable != "" {
		r.Variables[e.Variable] = local
	}
	if e.Setting != "" {
		r.settings[e.Setting] = local
	}
	return nil
}

func (r *redirection) keepLogin() {
	login := r.API.Login
	chooses := func(name string) bool {
		found := r.find(name, name)
		return len(found) > 0 && isOn(found[0].value)
	}
	if len(r.find(login.KeyVariable, "")) > 0 && !slices.ContainsFunc(login.Others, chooses) {
		r.Variables[login.Variable] = login.Value
	}
}

// bypassProxy keeps the client from handing its unmasked requests to a proxy, and has the filter use that instead.
func (r *redirection) bypassProxy() {
	r.WayOut = map[string]string{}
	hasProxy := false
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS"} {
		for _, name := range []string{name, strings.ToLower(name)} {
			if value := r.variable(name); value != "" {
				r.WayOut[name] = value
				hasProxy = hasProxy || !strings.HasPrefix(strings.ToUpper(name), "NO")
			}
		}
	}
	if !hasProxy {
		return
	}
	direct := cmp.Or(r.WayOut["no_proxy"], r.WayOut["NO_PROXY"])
	if direct != "*" {
		host, _, _ := strings.Cut(r.Routes.Address, ":")
		direct = strings.TrimPrefix(direct+","+host, ",")
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		if r.Variables[name] = direct; r.API.FileOption != "" {
			r.settings[r.VariablesKey+"."+name] = direct
		}
	}
}

// override hands the client the settings, in its own way.
func (r *redirection) override(private string) (err error) {
	keys, args := slices.Sorted(maps.Keys(r.settings)), r.Args
	text := r.given
	for _, key := range keys {
		if text, err = sjson.Set(text, key, r.settings[key]); err != nil {
			return fmt.Errorf("cannot override %s", hint.Printable(key))
		}
	}
	switch {
	case r.API.SettingsVariable != "":
		r.Variables[r.API.SettingsVariable] = text
	case r.API.FileOption != "":
		// In a file, since other users can read a command line.
		path := filepath.Join(private, "settings.json")
		args = append([]string{r.API.FileOption, path}, args.without(r.API.FileOption)...)
		err = os.WriteFile(path, []byte(text), 0o600)
	case r.API.KeyOptions != nil:
		var added []string
		for _, key := range keys {
			if strings.Contains(key, `\.`) {
				return fmt.Errorf("cannot override %s, since a name in it has a dot", hint.Printable(key))
			}
			value := strconv.Quote(fmt.Sprint(r.settings[key]))
			added = append(added, r.API.KeyOptions[0], strings.ReplaceAll(key, `\`, "")+"="+value)
		}
		// The last one wins, and those after a subcommand may displace those before it.
		args, r.Exposed = slices.Insert(slices.Clone(args), args.after(r.API.KeyOptions...), added...), true
	}
	r.Argv = slices.Concat(r.Program, args)
	return err
}
