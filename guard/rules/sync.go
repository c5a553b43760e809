package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
)

// syncFolders are the names that file-sync services give their folders.
const syncFolders = "Dropbox|Dropbox (*|Dropbox-*|* Dropbox|Mobile Documents|iCloud Drive*|iCloudDrive|" +
	"CloudStorage|OneDrive|OneDrive-*|OneDrive - *|" +
	"Google Drive|GoogleDrive*|My Drive|SynologyDrive*|Synology Drive|CloudStation|Nextcloud"

// conflictNames are how those services rename the loser of a conflict, in lower case.
const conflictNames = "*conflicted copy*|*(case conflict*|*.sync-conflict-*|*_*_*_conflict|*_*_*_conflict.*|*[conflict*"

// What counts as damage.
const (
	minGone     = 10 // tracked files missing,
	minGonePart = 5  // if they are also at least one in so many
	minBehind   = 50 // commits behind the last fetched state of the upstream
)

// checkSync refuses an edit in a repository that a sync service has damaged:
// work there builds on stale or missing files, and the next sync may undo it.
func (j *judge) checkSync(path string) {
	for folder := range strings.SplitSeq(j.resolve(path), "/") {
		if !shell.Among(folder, syncFolders) {
			continue
		}
		root, ok := paths.Repository(filepath.Dir(j.resolve(path)))
		if !ok || j.synced[root] {
			return
		}
		j.synced[root] = true
		if damage := syncDamageIn(root); damage != "" {
			j.refuse(syncDamage, "the repository lies in a synced folder ("+shown(folder)+") and "+damage+
				", so an edit may build on stale files or be undone")
		}
	}
}

func syncDamageIn(root string) string {
	for _, dir := range [...]string{".git", ".git/refs/heads"} {
		entries, _ := os.ReadDir(filepath.Join(root, dir))
		for _, entry := range entries {
			if name := filepath.Join(dir, entry.Name()); isConflictCopy(root, name) {
				return "has the conflicted copy " + shown(name)
			}
		}
	}
	tracked, gone := 0, 0
	// Where git fails, as with no upstream, there is nothing to see.
	listing, _ := git.Output(root, "ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard")
	for entry := range strings.SplitSeq(listing, "\x00") {
		switch status, name, _ := strings.Cut(entry, " "); {
		case status == "?" && isConflictCopy(root, name):
			return "has the conflicted copy " + shown(name)
		case status == "R":
			gone++
		case status == "H":
			tracked++
		}
	}
	if gone >= minGone && gone*minGonePart >= tracked {
		return fmt.Sprintf("%d of its %d tracked files are gone", gone, tracked)
	}
	count, _ := git.Output(root, "rev-list", "--count", "HEAD..@{upstream}")
	if behind, _ := strconv.Atoi(strings.TrimSpace(count)); behind >= minBehind {
		return fmt.Sprintf("is %d commits behind its remote", behind)
	}
	return ""
}

func isConflictCopy(root, name string) bool {
	base := filepath.Base(name)
	if shell.Among(strings.ToLower(base), conflictNames) {
		return true
	}
	// iCloud and Google Drive add a number, and OneDrive the computer's name, so the original must be there too.
	extension := filepath.Ext(base)
	for _, suffix := range [...]string{" 2", " 3", " (1)", " (2)", "-DESKTOP-", "-LAPTOP-", "-MacBook"} {
		stem, after, found := strings.Cut(strings.TrimSuffix(base, extension), suffix)
		renamed := found && (after == "" || suffix[0] == '-')
		if renamed && files.Exists(filepath.Join(root, filepath.Dir(name), stem+extension)) {
			return true
		}
	}
	return false
}
