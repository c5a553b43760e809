package rules

// certainty says how much a file's name tells.
type certainty int

const (
	ordinary certainty = iota
	possible           // secret only if it is seen to hold something secret-looking
	likely             // secret unless it is seen to hold nothing secret-looking
	certain
)

// A fileKind is a row of the tables below. Its patterns are in lower case, as for shell.Among.
type fileKind struct {
	patterns  string
	form      form
	certainty certainty
}

const envFiles = ".env|.env.*|.env-*|.env_*|*.env|.envrc|.envrc.*|.flaskenv|.dev.vars|.dev.vars.*|.env~|env.local|" +
	"env.production|env.*.local|secrets.sh|.secrets.sh|.secrets.local"

// filesByName are matched against a file's own name. The first row that fits counts.
var filesByName = [...]fileKind{
	{"go.env", pairs, possible},
	{envFiles, pairs, likely},
	{".npmrc|.pypirc|.my.cnf|.s3cfg|.boto|.pg_service.conf|.databrickscfg|.sentryclirc|.terraformrc|.renviron|" +
		".msmtprc|.smbcredentials|.fetchmailrc", pairs, likely},
	{"terraform.tfvars|secret*.tfvars|*.secret*.tfvars|secrets.toml|secrets.ini|secrets.properties|" +
		"keystore.properties|key.properties|wp-config.php", pairs, likely},
	{"secrets.json|secrets.yaml|secrets.yml|credentials.json|credentials.yaml|credentials.yml|creds.json|" +
		"token.json|client_secret*.json|.htpasswd", document, likely},
	{"*service-account*.json|*service_account*.json|*serviceaccount*.json|*adminsdk*.json|*sa-key*.json|*-key.json|" +
		"*_key.json|key.json|keyfile.json|sa.json|*-sa.json|*-creds.json|*_creds.json|*accesskeys.csv|" +
		"*-credentials.json|*_credentials.json", document, likely},
	{"kubeconfig|kubeconfig.*|kubeconfig-*|*.kubeconfig|*-kubeconfig|*-kubeconfig.y*ml|k3s.yaml|rke2.yaml|" +
		"talosconfig", document, likely},
	{"*.tfstate|*.tfstate.backup|*.tfstate.*.backup|*.tfstate.bak|.pgpass|pgpass.conf|.dockercfg|.dockerconfigjson|" +
		".credentials.json|credentials.tfrc.json|application_default_credentials.json", document, certain},
	{".secrets|.credentials|.tokens|.api_keys|.api-keys|rclone.conf|.mylogin.cnf", pairs, certain},
	{".netrc|_netrc|netrc|.passwd-s3fs|*.secret|ipsec.secrets|age-key.txt|age_key.txt|.authinfo|.git-credentials|" +
		".vault-token|.vault_pass*|.vault-pass*|vault_pass*.txt|vault-pass*.txt|.token|*.token|.*_token|.*-token|" +
		"token.txt|password.txt|passwords.txt|secrets.txt|*_password.txt|*-password.txt|*_token.txt|*-token.txt|" +
		"api_key.txt|api-key.txt|apikey.txt|.erlang.cookie", bare, certain},
	{"id_rsa*|id_dsa*|id_ecdsa*|id_ed25519*|*_rsa|*_ed25519|*_ecdsa|ssh_host_*_key|deploy_key|deploy-key|*.key|" +
		"*.p12|*.pfx|*.p8|*.jks|*.keystore|*.ppk|*.kdbx|*.keytab|*.agekey|privatekey|private_key", bare, certain},
	{"*key*.pem|*priv*.pem|*private*.asc|*secret*.asc|*.ovpn", bare, likely},
	{"*cert*.pem|ca*.pem|*ca.pem|*chain*.pem|*bundle*.pem", bare, possible},
	{"*prod*.pem|*deploy*.pem|*aws*.pem|*ec2*.pem|*ssh*.pem|*bastion*.pem|*signing*.pem", bare, likely},
	{"*.pem|key.txt|keys.txt", bare, possible},
	{"*.tfvars|credentials", pairs, possible},
	{"secret.yaml|secret.yml|auth.json|.yarnrc.yml|local.settings.json", document, possible},
}

// filesByPlace are matched against the whole path, and come before filesByName.
var filesByPlace = [...]fileKind{
	{"*/.ssh/config*|*/.ssh/known_hosts*|*/.ssh/authorized_keys*|*/.ssh/allowed_signers|*/.ssh/rc|" +
		"*/serviceaccount/namespace|*/templates/secret*|*/templates/*.txt|*/secrets/kustomization.y*ml|" +
		"*/.github/workflows/*|*/node_modules/*", bare, ordinary},
	{"/proc/*/environ", pairs, certain},
	{"*/.aws/credentials*|*/.cargo/credentials*|*/.config/credentials|*/.config/credentials/*|*/.secrets/*|" +
		"*/.credentials/*|/etc/wireguard/*.conf|/etc/mysql/debian.cnf|/etc/networkmanager/system-connections/*|" +
		"*/.config/pypoetry/auth.toml|*/.wrangler/config/*|*/.config/hcloud/cli.toml|*/.config/linode-cli|" +
		"*/.snowflake/connections.toml|*/.modal.toml", pairs, certain},
	{"*/.gradle/gradle.properties|*/.config/pip/pip.conf", pairs, likely},
	{"*/.kube/config|*/.kube/config.*|*/.kube/config-*|*/.kube/*.yaml|*/.kube/*.conf|/etc/kubernetes/*.conf|" +
		"*/.docker/config.json|*/containers/auth.json|*/helm/registry/config.json|*/.config/gh/hosts.yml|" +
		"*/.config/hub|*/glab-cli/config.yml|*/github-copilot/*.json", document, certain},
	{"*/.aws/sso/cache/*|*/.aws/cli/cache/*|*/gcloud/credentials.db|*/gcloud/access_tokens.db|" +
		"*/gcloud/legacy_credentials/*|*/.azure/accesstokens.json|*/.azure/msal_token_cache.*|" +
		"*/.azure/service_principal_entries.*|*/doctl/config.yaml|*/.fly/config.yml|*/netlify/config.json|" +
		"*/com.vercel.cli/auth.json|*/.vercel/auth.json|*/.railway/config.json|*/.pulumi/credentials.json|" +
		"*/configstore/firebase-tools.json|*/.doppler/.doppler.yaml|*/.config/argocd/config|" +
		"*/.config/stripe/config.toml|*/ngrok/ngrok.yml|*/.circleci/cli.yml|*/.talos/config|*/.mc/config.json|" +
		"*/.kaggle/kaggle.json", document, certain},
	{"*/.codex/auth.json|*/.gemini/oauth_creds.json|*/opencode/auth.json|*/.gem/credentials|*/gem/credentials|" +
		"*/composer/auth.json|*/.composer/auth.json|/etc/shadow|/etc/shadow-|/etc/gshadow|/etc/master.passwd",
		document, certain},
	{"*/secrets/prod*.y*ml|*/secrets/prod*.json|*/configstore/snyk.json|*/.bundle/config|*/.snowsql/config|" +
		"*/scw/config.yaml|*/.aliyun/config.json|*/solana/id.json|*/.dbt/profiles.yml|*/openstack/clouds.yaml",
		document, likely},
	{"*/.m2/settings.xml|*/.m2/settings-security.xml|*/.nuget/nuget/nuget.config", bare, likely},
	{"*/sops/age/*|*/.config/age/*|*/.age/*|*/.ssh/*|*/.gnupg/private-keys-v1.d/*|*/git/credentials|/run/secrets/*|" +
		"/var/run/secrets/*|/vault/secrets/*|/etc/ssl/private/*|*/huggingface/token|*/huggingface/stored_tokens|" +
		"*/.huggingface/token|*/.config/*/token|*/.op/token|*/.vault/token|*/.config/op/config|" +
		"*/.supabase/access-token|*/k3s/server/*token|*/library/keychains/*|*/.local/share/keyrings/*|" +
		"*/sec/machine.key", bare, certain},
	{"*/library/cookies/*|*/.config/*/login data|*/.config/*/cookies|*/firefox/*/logins.json|*/firefox/*/key4.db|" +
		"*/firefox/*/cookies.sqlite", bare, certain},
	{"*/secrets/*.txt|*/secrets/*password|*/secrets/*token|*/secrets/*key", bare, likely},
}

// A file with one of these words in its name is a template or public.
const harmlessWords = "example|examples|sample|template|tmpl|tpl|dist|defaults|schema|skel|stub|j2|pub|public|" +
	"pubkey|crt|cer|csr"

// These mark ciphertext, unless the file is the key to it.
const cipherWords = "enc|encrypted|sops|sealed"

// A file that ends in one of these is source code, prose or ciphertext, whatever comes before.
const harmlessEndings = ".go|.ts|.tsx|.js|.jsx|.mjs|.cjs|.py|.rb|.rs|.java|.kt|.c|.h|.cpp|.cs|.swift|.md|.rst|" +
	".html|.age|.gpg|.default|.vault|.lock|.sock"

// secretFolders hold credentials, and these are the names that they usually have there.
var secretFolders = [...]struct{ folders, file string }{
	{"*/.ssh", "id_ed25519"},
	{"*/.aws", "credentials"},
	{"*/.kube", "config"},
	{"*/.docker", "config.json"},
	{"*/.config/gh", "hosts.yml"},
	{"*/.config/gcloud", "credentials.db"},
	{"*/.config/sops", "age/keys.txt"},
	{"*/sops/age|*/.config/age", "keys.txt"},
	{"*/.secrets|*/run/secrets|/etc/ssl/private", "token"},
	{"*/library/keychains", "login.keychain-db"},
	{"/etc/wireguard", "wg0.conf"},
}
