package wrap

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// redirectProviders redirects each provider that is in use, and switches off all others where the client allows that.
func (r *redirection) redirectProviders() error {
	providers := r.API.Providers
	if providers.Key == "" {
		return nil
	}
	// A client does without either file if it cannot read it.
	catalog, _ := readJSON(providers.Catalog)
	logins, _ := readJSON(providers.Logins)
	catalogued := catalog.Map()
	allowed, off := []string{}, []string{}
	for _, name := range r.providersInUse(catalogued, logins) {
		endpoint := r.providerEndpoint(name, catalogued[name].Get("api").Str)
		login := logins.Get(gjson.Escape(name) + ".type").Str
		goesItsOwnWay := slices.Contains(providers.OwnAddress, login) && endpoint.Cases == nil
		var err error
		if !goesItsOwnWay {
			err = r.redirect(endpoint)
		}
		switch {
		case r.settings[endpoint.Setting] != nil:
			allowed = append(allowed, name)
		case providers.AllowKey == "" && err != nil:
			return err
		default:
			off = append(off, hint.Printable(name))
		}
	}
	if providers.AllowKey == "" {
		return nil
	}
	if r.settings[providers.AllowKey] = allowed; len(off) > 0 {
		const namesShown = 8
		r.Notes = append(r.Notes, "these providers are off, since their login or the lack of a base URL "+
			"would lead round the filter: "+hint.List(off, namesShown))
	}
	return nil
}

// providersInUse returns, sorted, those that have settings, a login or a key, and that the person allows.
func (c *config) providersInUse(catalogued map[string]gjson.Result, logins gjson.Result) []string {
	providers := c.API.Providers
	names := slices.Collect(maps.Keys(logins.Map()))
	var allowed gjson.Result
	for _, l := range c.layers {
		names = slices.AppendSeq(names, maps.Keys(l.json.Get(providers.Key).Map()))
		if list := l.json.Get(providers.AllowKey); list.IsArray() {
			allowed = list
		}
	}
	for name, usual := range providers.Usual {
		if usual.Variable == "" || os.Getenv(usual.Variable) != "" {
			names = append(names, name)
		}
	}
	for name, entry := range catalogued {
		isSet := func(key gjson.Result) bool { return os.Getenv(key.Str) != "" }
		if slices.ContainsFunc(entry.Get("env").Array(), isSet) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		isListed := slices.ContainsFunc(allowed.Array(), func(listed gjson.Result) bool { return listed.Str == name })
		return name == "" || allowed.Exists() && !isListed
	})
}

func (c *config) providerEndpoint(name, catalogued string) agent.Endpoint {
	providers := c.API.Providers
	usual, ok := providers.Usual[name]
	if !ok {
		usual = providers.Usual[""]
	}
	entry := providers.Key + "." + gjson.Escape(name) + "."
	endpoint := agent.Endpoint{
		Setting: entry + providers.URLKeys[0], Usual: cmp.Or(usual.Usual, expanded(catalogued)), Cases: usual.Cases,
	}
	for _, key := range providers.URLKeys[1:] {
		if found := c.find("", entry+key); len(found) > 0 {
			endpoint.Usual, endpoint.Cases = expanded(found[0].value), nil
		}
	}
	return endpoint
}

// redirectRegistry writes the client's copy into the folder private.
func (r *redirection) redirectRegistry(private string) error {
	registry := r.API.Registry
	path := cmp.Or(os.Getenv(registry.Variable), registry.File)
	if !files.Exists(path) {
		return nil
	}
	listed, err := readJSON(path)
	if err != nil {
		return err
	}
	text := listed.Raw
	for key, provider := range listed.Get(registry.Key).ForEach {
		local, err := r.Routes.Add(proxy.Destination{Base: expanded(provider.Get(registry.URLKey).Str)})
		if err != nil {
			return fmt.Errorf("a %s in %s %w", registry.URLKey, path, err)
		}
		place := registry.Key + "." + gjson.Escape(key.String()) + "." + registry.URLKey
		if text, err = sjson.Set(text, place, local); err != nil {
			return fmt.Errorf("cannot override a %s in %s", registry.URLKey, path)
		}
	}
	r.Variables[registry.Variable] = filepath.Join(private, filepath.Base(registry.File))
	return os.WriteFile(r.Variables[registry.Variable], []byte(text), 0o600)
}
