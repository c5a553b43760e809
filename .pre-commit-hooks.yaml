- id: sec-sweep
  name: sec sweep
  description: Refuse a commit that holds a stored secret. Builds sec with Go.
  entry: sec sweep --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"

- id: sec-sweep-system
  name: sec sweep
  description: Refuse a commit that holds a stored secret. Uses the sec on your PATH.
  entry: sec sweep --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
