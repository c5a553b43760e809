package broker

import (
	"path"
	"strings"

	"github.com/sec/sec/store"
)

// holdsPrivateKey reports whether a variable has a key that opens stores. One
// that only says where the key is, such as SOPS_AGE_KEY_FILE, does not count.
func holdsPrivateKey(name, value string) bool {
	return name == store.KeyVariable || name == "SOPS_AGE_SSH_PRIVATE_KEY" ||
		strings.Contains(value, "AGE-SECRET-KEY-1") || strings.Contains(value, "AGE-SECRET-KEY-PQ-1")
}

// steering has the variables that make a loader, shell or common tool run other
// code, read other settings or trust another server. They are patterns for path.Match.
const steering = `
	PATH *[^_]PATH *LIBRARY_PATH *INCLUDE_PATH *PLUGIN_PATH *MODULE_PATH *_CONFIG_PATH *PREFIX_PATH *_LOAD_PATH
	*EXEC_PATH
	*BINARY_PATH *EXECUTABLE_PATH NODE_PATH GEM_PATH LUA_PATH COMPILER_PATH GTK_PATH MONO_PATH BUNDLE_PATH
	LD_* _RLD* DYLD_* LDR_* GLIBC_TUNABLES MALLOC_* GCONV_* HOSTALIASES LOCALDOMAIN RES_OPTIONS TZDIR
	HOME XDG_* TMPDIR TMP TEMP PWD OLDPWD TERMINFO* TERMCAP INPUTRC
	SHELL ENV BASH* SHELLOPTS IFS GLOBIGNORE EXECIGNORE PS0 PS1 PS2 PS3 PS4 PROMPT PROMPT_COMMAND RPROMPT HISTFILE
	ZDOTDIR NULLCMD READNULLCMD TMPPREFIX POSIXLY_CORRECT
	*EDITOR VISUAL *PAGER BROWSER LESS LESSOPEN LESSCLOSE LESSKEY* MANOPT VIMINIT EXINIT VIMRUNTIME *ASKPASS*
	NODE_OPTIONS NODE_REPL_* NODE_EXTRA_CA_CERTS NODE_TLS_* NPM_CONFIG_* YARN_* COREPACK_* BUN_OPTIONS BUN_CONFIG_*
	ELECTRON_*
	PYTHON* PIP_* UV_* VIRTUAL_ENV PYTEST_ADDOPTS PYTEST_PLUGINS
	PERL5* PERLLIB PERLIO* PERLDB* RUBYOPT RUBYLIB RUBYSHELL GEM_HOME BUNDLE_GEMFILE BUNDLE_APP_CONFIG
	PHPRC PHP_INI_* LUA_INIT* TCLLIB* TCL_LIBRARY R_PROFILE* R_ENVIRON* R_LIBS* ERL_*FLAGS ERL_LIBS
	*JAVA_OPTIONS JAVA_TOOL_OPTIONS *_OPTS JAVA_HOME DOTNET_STARTUP_HOOKS DOTNET_ROOT CORECLR_* COR_*
	GOFLAGS GOROOT GOENV GOTOOLCHAIN GOPROXY GOSUMDB GONOSUMDB GOINSECURE GOCACHEPROG GOAUTH CGO_*
	RUSTC* RUSTDOC* RUSTFLAGS RUSTUP_* CARGO_HOME CARGO_BUILD_* CARGO_TARGET_* CARGO_ENCODED_*
	CC CXX CPP LD AR AS CFLAGS CXXFLAGS CPPFLAGS LDFLAGS GCC_EXEC_PREFIX MAKE MAKEFLAGS GNUMAKEFLAGS MFLAGS
	MAKEFILES
	GIT_* SSH_AUTH_SOCK SSH_SK_* RSYNC_RSH RSYNC_CONNECT_PROG CVS_RSH SVN_SSH TAR_OPTIONS GNUPGHOME PSQLRC
	GTK_MODULES GTK3_MODULES GIO_* QT_QPA_* DBUS_* SYSTEMD_* KRB5_CONFIG
	OPENSSL_* SSL_CERT_* SSLKEYLOGFILE *CA_BUNDLE CURL_HOME WGETRC HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY
	NO_PROXY
	KUBECONFIG DOCKER_HOST DOCKER_CONFIG AWS_CONFIG_FILE AWS_ENDPOINT_URL* TF_CLI_* ANSIBLE_CONFIG CLOUDSDK_PYTHON*
	SOPS_* SEC_*
`

// Most of those families have credentials in them too, such as GIT_TOKEN and UV_PUBLISH_TOKEN. The loaders' have none.
const (
	credentials = "*TOKEN *PASSWORD *SECRET *_KEY *_USERNAME *_USER"
	loaders     = "LD_* DYLD_* BASH* SOPS_* SEC_*"
)

// steers reports whether setting a variable could take a command over. Anyone
// with the public keys can write a valid store, so --all never sets one.
func steers(name string, further []string) bool {
	name = strings.ToUpper(name)
	if matchesAny(loaders, name) {
		return true
	}
	return !matchesAny(credentials, name) && matchesAny(steering+strings.Join(further, " "), name)
}

func matchesAny(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}
