package rules

import "testing"

func TestASearchByContentThatDeletesOrRewrites(t *testing.T) {
	_, project := newRepository(t)
	losses := lines(`
		grep -rl OLD_NAME . | xargs rm
		grep -rlZ OLD_NAME apps | xargs -0 rm -f
		grep -Rli old_name | xargs sed -i s/OLD_NAME/NEW_NAME/g
		sed -i s/OLD_NAME/NEW_NAME/ $(grep -rlw OLD_NAME .)
		grep -rl --include '*.yaml' -e nothing -e OLD_NAME . | while read -r f; do rm "$f"; done
		grep -rL copyright apps | xargs rm
		rg -l OLD_NAME | xargs perl -pi -e s/OLD_NAME/NEW_NAME/
		rg -l -t yaml OLD_NAME | xargs rm
		rg --files -g '*.yaml' apps | xargs rm
		git grep -l OLD_NAME | xargs sed -i s/OLD_NAME/NEW_NAME/
		git grep -lz OLD_NAME -- '*.yaml' ':!docs' | xargs -0 rm
		grep -rl ONLY_IN_ENV . | xargs rm
		rg -l --hidden --no-ignore ONLY_IN_ENV | xargs rm`)
	expect(t, Policy{}, project, "", losses...)
	writeFile(t, project+"/apps/api/sec.sops.yaml", "OLD_NAME: ENC[AES256_GCM,data:eA==]\n"+encrypted)
	writeFile(t, project+"/testdata/sec.sops.yaml", "FIXTURE: ENC[AES256_GCM,data:eA==]\n"+encrypted)
	writeFile(t, project+"/conf/.env", "ONLY_IN_ENV=1\n"+credential)
	writeFile(t, project+"/.gitignore", ".env\n")
	expect(t, Policy{}, project, writeSecretFile, losses...)
	expect(t, Policy{}, project, "", lines(`
		grep -rl OLD_NAME .
		grep -rl OLD_NAME . | xargs wc -l
		grep -rl OLD_NAME . | xargs grep -n TODO
		grep -rl old_name . | xargs rm
		grep -rlw OLD . | xargs sed -i s/OLD/NEW/
		grep -rl OLD_NAME src docs | xargs rm
		grep -rl FIXTURE . | xargs rm
		grep -rl "$NAME" . | xargs rm
		grep -rl --include '*.go' OLD_NAME . | xargs sed -i s/OLD_NAME/NEW_NAME/
		grep -rl --exclude '*.sops.yaml' OLD_NAME . | xargs sed -i s/OLD_NAME/NEW_NAME/
		grep -rl --exclude-dir apps OLD_NAME . | xargs sed -i s/OLD_NAME/NEW_NAME/
		grep -rl OLD_NAME . | grep -v sops | xargs sed -i s/OLD_NAME/NEW_NAME/
		grep -rL OLD_NAME apps | xargs rm
		grep -rl ONLY_IN_ENV . | xargs sed -i s/ONLY_IN_ENV/NEW_NAME/
		rg -l -t go OLD_NAME | xargs sed -i s/OLD_NAME/NEW_NAME/
		rg -l -T yaml OLD_NAME | xargs rm
		rg --files | xargs sed -i s/foo/bar/
		rg -l -g '!*.yaml' OLD_NAME | xargs rm
		rg -l ONLY_IN_ENV | xargs rm
		rg -l --hidden ONLY_IN_ENV | xargs rm
		git grep -l OLD_NAME -- '*.go' | xargs sed -i s/OLD_NAME/NEW_NAME/
		git grep -l OLD_NAME -- ':(exclude)*.sops.yaml' | xargs sed -i s/OLD_NAME/NEW_NAME/
		git grep -l OLD_NAME src | xargs rm
		ssh host 'grep -rl OLD_NAME . | xargs rm'`)...)
}

func TestAListWithNULs(t *testing.T) {
	_, project := newRepository(t)
	writeFile(t, project+"/.env", credential)
	expect(t, Policy{}, project, readSecretFile, lines(`
		printf '%s\0' docs/a .env | xargs -0 cat
		printf '%s\0' .env docs/a | xargs -0 -I{} cat {}`)...)
	expect(t, Policy{}, project, "", bash(`printf '%s\0' docs/a src/f1 | xargs -0 cat`))
}
