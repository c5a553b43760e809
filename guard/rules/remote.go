package rules

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sec/sec/guard/shell"
)

// A teardown is a command that drops remote data or infrastructure.
type teardown struct{ pattern, instead string }

// bigTeardowns are refused unless the command says that its target is a scratch one.
var bigTeardowns = [...]teardown{
	{terraform + "destroy", "terraform plan -destroy"},
	{terraform + "apply -destroy|--destroy", "terraform plan -destroy"},
	{"terragrunt run-all|run destroy", "terragrunt run-all plan -destroy"},
	{"pulumi destroy|down !--preview-only", "pulumi destroy --preview-only"},
	{"pulumi stack rm", "pulumi stack ls"},
	{"cdk|cdktf|serverless|sls|sam|sst destroy|remove|delete", "cdk diff"},
	{kubectl + "delete namespace|namespaces|ns|namespace/*|ns/*|pv|persistentvolume*|crd|crds|" +
		"customresourcedefinition*", "kubectl delete namespace NAME --dry-run=server"},
	{kubectl + "delete -A|--all-namespaces", "kubectl get all -A"},
	{kubectl + "delete --all !~pod|pods|po|job|jobs", "kubectl get all"},
	{"eksctl|kops delete cluster", "eksctl get cluster"},
	{"aws s3 rb", "aws s3 ls s3://BUCKET"},
	{"aws s3 rm --recursive", "aws s3 rm s3://BUCKET --recursive --dryrun"},
	{"aws s3api|rds|dynamodb|eks|ecs|redshift|elasticache|efs|cloudformation|docdb|neptune|opensearch|route53|" +
		"backup|kms " +
		"delete-bucket|delete-db-instance|delete-db-cluster|delete-table|delete-cluster|delete-replication-group|" +
		"delete-cache-cluster|delete-file-system|delete-stack|delete-domain|delete-hosted-zone|delete-backup-vault|" +
		"schedule-key-deletion", "aws resourcegroupstaggingapi get-resources"},
	{"aws ec2 terminate-instances|delete-volume|delete-vpc", "aws ec2 terminate-instances --dry-run --instance-ids ID"},
	{"aws ecr delete-repository --force", "aws ecr describe-repositories"},
	{"aws secretsmanager delete-secret --force-delete-without-recovery",
		"aws secretsmanager describe-secret --secret-id NAME"},
	{"aws-nuke|cloud-nuke", "aws sts get-caller-identity"},
	{"gcloud projects delete", "gcloud projects describe NAME"},
	{"gcloud sql|container|spanner|firestore|bigtable|redis|storage|alloydb instances|databases|clusters|" +
		"buckets delete", "gcloud asset search-all-resources"},
	{"gcloud storage rm -r|-R|--recursive", "gcloud storage ls gs://BUCKET"},
	{"gsutil rm -r|-R", "gsutil ls gs://BUCKET"},
	{"gsutil rb", "gsutil ls gs://BUCKET"},
	{"bq rm -r|--recursive", "bq ls DATASET"},
	{"az group|aks|cosmosdb|keyvault delete|purge", "az resource list"},
	{"az sql|postgres|mysql|storage db|server|flexible-server|account|container delete", "az resource list"},
	{"heroku apps:destroy|destroy|pg:reset|addons:destroy", "heroku apps:info"},
	{"fly|flyctl apps|volumes|postgres destroy|delete", "fly status"},
	{"doctl databases|kubernetes ~delete|rm", "doctl databases list"},
	{"gh|glab repo delete", "gh repo view"},
	{"gh api -X|--method=DELETE ~*/git/refs/heads/main|*/git/refs/heads/master", "gh repo view"},
	{"firebase firestore:delete -r|--recursive|--all-collections", "firebase projects:list"},
	{"supabase db reset --linked|--db-url", "supabase db diff --linked"},
	{"supabase|neonctl|turso|pscale projects|db|database delete|destroy", "supabase projects list"},
	{"rclone purge", "rclone size REMOTE:PATH"},
	{"mc rb --force", "mc ls ALIAS/BUCKET"},
	{"dropdb", "psql -l"},
	{"mysqladmin ~drop", "mysqlshow"},
	{"redis-cli|valkey-cli ~flushall", "redis-cli dbsize"},
	{"redis-cli|valkey-cli ~flushdb -h|-u", "redis-cli dbsize"},
	{"velero backup delete --all", "velero backup get"},
	{"etcdctl del --prefix|--from-key", "etcdctl get --prefix --keys-only PREFIX"},
	{"vault|bao secrets disable", "vault secrets list"},
}

// smallTeardowns are everyday work, and refused only if the command says that its target is in production.
var smallTeardowns = [...]teardown{
	{kubectl + "delete !~pod|pods|po|pod/*|job|jobs|job/*", "kubectl delete KIND NAME --dry-run=server"},
	{"helm uninstall|delete|del|un", "helm uninstall NAME --dry-run"},
	{"aws ~delete-*|terminate-* !~delete-object|delete-message|delete-tags",
		"aws resourcegroupstaggingapi get-resources"},
	{"aws s3 sync --delete ~*empty*", "aws s3 ls s3://BUCKET"},
	{"gcloud|az|doctl|hcloud|linode-cli|wrangler|argocd|flux ~delete|destroy", "gcloud asset search-all-resources"},
	{"vercel|netlify rm|remove|sites:delete", "vercel ls"},
	{"rails|rake ~db:drop*|db:reset|db:purge|db:schema:load|db:truncate_all", "rails db:migrate:status"},
	{"prisma ~reset|--force-reset", "prisma migrate status"},
	{"php|python*|mix|flyway|liquibase|alembic|sequelize* ~migrate:fresh|migrate:reset|db:wipe|flush|reset_db|" +
		"ecto.drop|ecto.reset|clean|drop-all|dropall|db:drop", "git status"},
	{"docker|docker-compose ~down -v|--volumes", "docker compose down"},
	{"docker volume rm|prune", "docker volume ls"},
	{"bq rm", "bq ls DATASET"},
	{"nomad ~stop -purge", "nomad job status"},
	{"restic|borg ~forget|delete", "restic snapshots"},
	{"kafka-topics* --delete", "kafka-topics --list"},
	{"curl -X|--request=DELETE ~*:9200/*", "curl -s URL/_cat/indices"},
	{"mongorestore|pg_restore --drop|--clean", "pg_restore --list FILE"},
	{"redis-cli|valkey-cli ~flushdb", "redis-cli dbsize"},
	{"vault|bao kv ~destroy|delete", "vault kv list PATH"},
}

const (
	databaseClients = "psql|pgcli|mysql|mariadb|mycli|mongo|mongosh|sqlcmd|cqlsh|clickhouse|clickhouse-client|" +
		"cockroach|snowsql|sqlplus|bq|usql|cypher-shell|trino|influx"
	productionWords = "prod|production|prd|live"
	scratchWords    = "dev|development|test|tests|testing|tmp|temp|scratch|sandbox|local|localhost|localstack|" +
		"preview|pr|e2e|ci|demo|kind|minikube|ephemeral|feature|cache"
)

func (j *judge) remoteData(c *shell.Command) {
	big := slices.IndexFunc(bigTeardowns[:], func(t teardown) bool { return c.Is(t.pattern) })
	small := slices.IndexFunc(smallTeardowns[:], func(t teardown) bool { return c.Is(t.pattern) })
	sql := ""
	if shell.Among(c.Name, databaseClients) {
		sql = strings.Join(c.Args, ";") + ";" + c.Stdin()
	}
	if harmless := big < 0 && small < 0 && sql == ""; harmless {
		return
	}
	if shell.Parse(c.Args, "").Has("--dry-run|--dryrun") {
		return
	}
	production, scratch := j.target(c, sql)
	dropsAll, dropsSome := drops(sql)
	switch {
	case big >= 0 && (production || !scratch):
		j.record(remoteLoss(c).instead("", bigTeardowns[big].instead))
	case small >= 0 && production:
		j.record(remoteLoss(c).instead("", smallTeardowns[small].instead))
	case dropsAll && (production || !scratch),
		dropsSome && production:
		j.record(remoteLoss(c).instead("", "psql -c 'SELECT count(*) FROM NAME'"))
	}
}

func remoteLoss(c *shell.Command) Verdict {
	return refusal(destroyRemoteData,
		"`"+shown(c.Name)+"` would delete data or infrastructure that may be in production")
}

// target reports what the words of a command say about where it acts.
func (j *judge) target(c *shell.Command, sql string) (production, scratch bool) {
	words := slices.Concat(c.Args, c.Via, c.Inherited,
		[]string{sql, strings.TrimPrefix(strings.TrimPrefix(c.Dir, j.project), j.home)})
	for name := range strings.FieldsSeq("RAILS_ENV NODE_ENV APP_ENV MIX_ENV ENV AWS_PROFILE TF_WORKSPACE PGHOST " +
		"PGDATABASE DATABASE_URL KUBECONFIG") {
		value, _ := c.Lookup(name)
		words = append(words, value)
	}
	j.each(shell.Secrets(words...), func(s exposure) { words = append(words, s.what) })
	text := strings.ReplaceAll(strings.ToLower(strings.Join(words, " ")), "127.0.0.1", "localhost")
	for word := range strings.FieldsFuncSeq(text,
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		word = strings.TrimSuffix(strings.TrimRight(word, "0123456789"), "db")
		production = production || shell.Among(word, productionWords)
		scratch = scratch || shell.Among(word, scratchWords)
	}
	return production, scratch
}

// drops reports whether statements drop a database or its tables, and whether they empty a table.
func drops(sql string) (all, some bool) {
	for statement := range strings.SplitSeq(strings.ToLower(sql), ";") {
		statement = strings.Join(strings.Fields(statement), " ")
		for _, flag := range [...]string{"--command=", "--execute=", "-c", "-e"} {
			statement = strings.TrimPrefix(statement, flag)
		}
		all = all || shell.Among(statement,
			"drop database *|drop schema *|drop keyspace *|drop table *|truncate *|*.dropdatabase(*|db*.drop()*")
		some = some || shell.Among(statement,
			"delete from *|*.deletemany({})*|*.remove({})*|match (*) detach delete *") && !strings.Contains(statement,
			" where ")
	}
	return all, some
}
