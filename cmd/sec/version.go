package main

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release.
var version string

// releaseVersion returns the release's version, or else the one that `go install` recorded.
func releaseVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return strings.TrimPrefix(build.Main.Version, "v")
	}
	return "(devel)"
}
