package agent

// A ModelAPI says where a client looks for the address of its model, and how to give it another.
// Keys of settings are gjson paths.
type ModelAPI struct {
	// Packages are further names under which the client is started, as by npx.
	Packages []string
	// Resumes are the arguments with which it goes on with an earlier conversation.
	Resumes   []string
	Endpoints []Endpoint
	Providers Providers
	Registry  Registry
	Login     ImpliedLogin
	// Obstacles send requests where no filter can stand.
	Obstacles []Obstacle

	// Files are the settings that may have an address, in rising order of precedence. ProjectFiles
	// follow, relative to each folder from the project's root down. Nothing overrides FixedFiles.
	Files, ProjectFiles, FixedFiles []string
	// ProfileOptions name one more of the Files, whose path is ProfileFile with that name for %s.
	ProfileOptions []string
	ProfileFile    string
	// EnvFiles are relative to each folder from here upward, and then to the home folder.
	// The first that exists fills in the variables that are not set.
	EnvFiles []string
	// Trust, if it has a File, is what the client asks before it takes an address from a project.
	Trust Trust

	// Settings are overridden in at most one of these ways. FileOption takes the path of a JSON file, or
	// its text. KeyOptions take KEY=VALUE, where the value is TOML. SettingsVariable holds JSON.
	FileOption       string
	KeyOptions       []string
	SettingsVariable string
}

// An Endpoint is one base URL. A Setting beats a Variable.
type Endpoint struct {
	Variable, Setting string
	// Usual is where the client goes if neither is set, unless one of the Cases fits.
	// With none, the endpoint is then not in use.
	Usual string
	Cases []Case
	// AsUsual are variables that keep features on which the client has only at the Usual address.
	AsUsual map[string]string
}

// A Case is the base URL for requests that have a Header, or whose path
// matches the regular expression Path. URL may refer to its groups, as in ${1}.
type Case struct{ Header, Path, URL string }

// Providers are endpoints that the settings list by name.
type Providers struct {
	// Key is that list. In an entry the first of URLKeys overrides the others.
	Key     string
	URLKeys []string
	// Usual has the endpoint of a provider by its name, and under "" that of any other.
	// Its Variable is one that holds a key, and so puts the provider in use. Without one it always is.
	Usual map[string]Endpoint
	// Catalog is a JSON file that has more of those, each with its "api" and the "env" of its keys.
	Catalog string
	// Logins is a JSON file with a member for each provider that the user has logged in to.
	// One whose "type" is among OwnAddress goes where it likes, unless Usual has Cases for it.
	Logins     string
	OwnAddress []string
	// AllowKey is the list of the only providers that the client may use.
	AllowKey string
}

// A Registry is a JSON file of further providers, which Variable moves.
// The client is given a copy, with another URL at URLKey in each element of the list at Key.
type Registry struct{ File, Variable, Key, URLKey string }

// An ImpliedLogin is one that the client infers from its KeyVariable, but only while no base URL is set.
// So Variable is given the Value that chooses it, unless one of Others, variables and settings, makes a choice.
type ImpliedLogin struct {
	KeyVariable, Variable, Value string
	Others                       []string
}

// An Obstacle is there if the variable or the setting is switched on or has the Value, or if an option is given.
type Obstacle struct {
	Variable, Setting, Value string
	Options                  []string
	// Why finishes the sentence "With it, ".
	Why string
}

// Trust is where a client records the folders that the user trusts.
type Trust struct {
	// In the JSON File, Key with a folder for %s has one of Values. That covers the folders below.
	File, Key string
	Values    []string
	// With one of Options, or with Variable switched on, the client does not ask. One of Doubts may shut a project out.
	Options, Doubts []string
	Variable        string
}

// VertexCases returns those of Google's Vertex AI, which has a server for each region, below path.
func VertexCases(path string) []Case {
	return []Case{
		{Path: `/locations/(us|eu)/`, URL: "https://aiplatform.${1}.rep.googleapis.com" + path},
		{Path: `/locations/([a-z]+-[a-z]+[0-9]+)/`, URL: "https://${1}-aiplatform.googleapis.com" + path},
	}
}
