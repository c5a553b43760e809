package rules

// The commands that drop remote data or infrastructure.

// A teardown is such a command, with one that shows what it would drop.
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

	// Schema tools that are told to go ahead although data will be lost.
	{"prisma --accept-data-loss|--force-reset", "prisma migrate diff --help"},
	{"drizzle-kit push|push:* --force", "drizzle-kit generate"},
	{"atlas schema clean", "atlas schema inspect"},
	{"dbmate drop", "dbmate status"},
	{"migrate ~drop -f", "migrate version"},

	// Stores of files, messages, images and backups.
	{"az storage blob|file delete-batch", "az storage blob list"},
	{"az storage remove --recursive", "az storage blob list"},
	{"az acr|redis|vm|disk|webapp|functionapp delete", "az resource list"},
	{"az acr repository delete !-t|--image", "az acr repository list"},
	{"az servicebus|eventhubs namespace delete", "az resource list"},
	{"azcopy remove|rm --recursive", "azcopy list URL"},
	{"s3cmd|s5cmd|ossutil rb", "s3cmd ls s3://BUCKET"},
	{"s3cmd|mc|b2|ossutil del|rm -r|--recursive", "s3cmd ls s3://BUCKET"},
	{"gcloud artifacts repositories delete", "gcloud artifacts repositories list"},
	{"aws kinesis|sqs|ecr-public|codecommit|codeartifact|cognito-idp|timestream-write|glacier " +
		"delete-stream|delete-queue|delete-repository|delete-user-pool|delete-database|delete-vault",
		"aws resourcegroupstaggingapi get-resources"},
	{"aws organizations|account close-account|delete-organization", "aws organizations list-accounts"},
	{"az storage fs|share|table|queue delete", "az resource list"},
	{"oci os object bulk-delete", "oci os object list"},
	{"wrangler d1|kv|kv:namespace|vectorize delete", "wrangler d1 list"},
	{"wrangler kv namespace delete", "wrangler kv namespace list"},
	{"railway delete", "railway status"},
	{"railway volume|environment delete|remove|rm", "railway status"},
	{"vercel project|projects rm|remove", "vercel project ls"},
	{"netlify sites:delete", "netlify sites:list"},
	{"firebase database:remove ~/", "firebase projects:list"},
	{"op vault rm|remove", "op vault list"},
	{"az backup protection disable --delete-backup-data", "az backup item list"},
	{"rclone sync ~*/empty|*/empty/|empty|empty/", "rclone size REMOTE:PATH"},
	{"pscale|neonctl|neon branch|branches delete ~main", "pscale branch list DATABASE"},
	{"kopia snapshot delete --all-snapshots-for-source", "kopia snapshot list"},
	{"restic ~forget --keep-last=0", "restic snapshots"},
	{"borg delete !~*::* !-a|--glob-archives|--match-archives|-P|--prefix|--first|--last|--cache-only|-r|--repo",
		"borg list"},
	{"borg repo-delete|rdelete", "borg repo-list"},
	{"restic ~forget --unsafe-allow-remove-all", "restic snapshots"},
	{"pgbackrest ~stanza-delete", "pgbackrest info"},
	{"wal-g delete everything", "wal-g backup-list"},
	{"tarsnap --nuke", "tarsnap --list-archives"},
	{"rabbitmqctl reset|force_reset|delete_vhost", "rabbitmqctl list_queues"},
	{"remove-azresourcegroup|remove-azstorageaccount|remove-azsqldatabase|remove-azkeyvault|remove-s3bucket",
		"az resource list"},
}

// smallTeardowns are everyday work, and refused only if the command says that its target is in production.
var smallTeardowns = [...]teardown{
	{kubectl + "delete !~pod|pods|po|pod/*|job|jobs|job/*", "kubectl delete KIND NAME --dry-run=server"},
	{"helm uninstall|delete|del|un", "helm uninstall NAME --dry-run"},
	{"aws ~delete-*|terminate-* !~delete-object|delete-message|delete-tags",
		"aws resourcegroupstaggingapi get-resources"},
	{"aws s3 sync --delete ~*empty*", "aws s3 ls s3://BUCKET"},
	{"gcloud|az|doctl|hcloud|linode-cli|wrangler|argocd|flux ~delete|destroy !~configurations",
		"gcloud asset search-all-resources"},
	{"vercel rm|remove", "vercel ls"},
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
	{"mongorestore|pg_restore --drop|--clean", "pg_restore --list FILE"},
	{"redis-cli|valkey-cli ~flushdb", "redis-cli dbsize"},
	{"vault|bao kv ~destroy|delete", "vault kv list PATH"},
	{"aws ~purge-*|batch-delete-*", "aws resourcegroupstaggingapi get-resources"},
	{"gcloud|az ~purge|delete-batch", "az resource list"},
	{"php|console|symfony ~doctrine:fixtures:load|d:f:l|hautelook:fixtures:load !--append", "git status"},
	{"php|console|symfony|typeorm*|mikro-orm ~*schema:drop|*database:drop|schema:fresh|migration:fresh|migrate:refresh",
		"git status"},
	{"rails|rake ~db:seed:replant|db:fixtures:load|db:migrate:reset|db:setup", "rails db:migrate:status"},
	{"knex ~migrate:rollback --all", "knex migrate:list"},
	{"sequelize* ~db:migrate:undo:all|db:seed:undo:all", "sequelize db:migrate:status"},
	{"alembic|flask ~downgrade ~base", "alembic history"},
	{"python*|django-admin|manage.py ~migrate ~zero", "django-admin showmigrations"},
	{"django-admin|manage.py|goose|diesel|sqlx|artisan ~flush|reset|migrate:fresh|db:wipe", "git status"},
	{"npm|pnpm|yarn|bun|make|just|task ~db:reset*|db:drop*|db:wipe*|db-reset*|db-drop*|reset-db*|drop-db*",
		"git status"},
	{"dotnet ef database drop", "dotnet ef migrations list"},
	{"heroku redis:cli ~flushall|flushdb", "heroku redis:info"},
	{"prisma --shadow-database-url", "prisma migrate status"}, // which it empties
	{"mix ~ecto.rollback --all", "mix ecto.migrations"},
	{"celery ~purge", "celery inspect active"},
	{"kafka-delete-records*", "kafka-topics --list"},
	{"rclone delete", "rclone size REMOTE:PATH"},
}

// sqlSubcommands is the pattern of the programs that hand statements to a database: wrangler d1 execute.
const sqlSubcommands = "wrangler|turso|supabase|pscale|neonctl|heroku|fly|flyctl|prisma|snow|gcloud|aws " +
	"~execute|execute-sql|execute-statement|sql|psql|pg:psql|shell|query|connect"

const (
	httpClients = "curl|wget|http|https|xh|xhs|curlie|invoke-restmethod|invoke-webrequest|irm|iwr"
	// wholeResources come before the last part of a URL that stands for much data.
	wholeResources = "orgs|organizations|databases|buckets|clusters|volumes|vhosts|zones|vaults|resourcegroups|" +
		"collections|indexes|projects"
	// erasingMutations are GraphQL's ways to delete the same.
	erasingMutations = "*volumedelete*|*projectdelete*|*environmentdelete*|*servicedelete*|*deleteproject(*|" +
		"*deletedatabase*|*deletevolume*|*deleteorganization*"
)
