version: 2
project_name: sec

builds:
  - main: ./cmd/sec
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # Leaves out a Markdown renderer that sec never calls, and every start would set up.
    tags: [urfave_cli_no_docs]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - { src: cmd/sec/internal/completion/sec.bash, dst: completions/sec.bash }
      - { src: cmd/sec/internal/completion/sec.zsh, dst: completions/_sec }
      - { src: cmd/sec/internal/completion/sec.fish, dst: completions/sec.fish }

nfpms:
  # Debian's own "sec" is the Simple Event Correlator, whose higher version would replace this one.
  - package_name: sec-broker
    conflicts: [sec]
    formats: [deb]
    section: utils
    license: MIT
    homepage: https://github.com/sec/sec
    maintainer: Sec maintainers <maintainers@users.noreply.sec.example>
    description: |-
      secret broker for coding agents and CI
      Keeps secrets in a SOPS file, hands them to commands and masks them in the output.
    recommends: [git]
    contents:
      - { src: cmd/sec/internal/completion/sec.bash, dst: /usr/share/bash-completion/completions/sec }
      - { src: cmd/sec/internal/completion/sec.zsh, dst: /usr/share/zsh/vendor-completions/_sec }
      - { src: cmd/sec/internal/completion/sec.fish, dst: /usr/share/fish/vendor_completions.d/sec.fish }
      - { src: LICENSE, dst: /usr/share/doc/sec-broker/copyright }
      - { src: docs/*.md, dst: /usr/share/doc/sec-broker/ }

changelog:
  disable: true # CHANGELOG.md is written for users
