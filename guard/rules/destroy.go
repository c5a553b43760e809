package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

const (
	systemFolders = "/|/bin|/boot|/dev|/etc|/home|/lib|/lib32|/lib64|/media|/mnt|/opt|/proc|/root|/run|/sbin|/srv|" +
		"/sys|/usr|/var|" +
		"/usr/bin|/usr/sbin|/usr/lib|/usr/lib64|/usr/share|/usr/include|/usr/local|/usr/local/bin|/usr/local/lib|" +
		"/var/lib|/var/log|/var/www|/var/backups|" +
		"/var/lib/mysql|/var/lib/postgresql|/var/lib/postgresql/data|/var/lib/mongodb|/var/lib/docker|" +
		"/var/lib/dpkg|/var/lib/etcd|/etc/ssh|/etc/ssl|/etc/systemd|/boot/efi|" +
		"/Applications|/Library|/System|/Users|/Volumes|/private|/private/etc|/private/var|/opt/homebrew|/Windows|" +
		"/Program Files"
	// ownedByServices are the system's folders that people do hand to another user.
	ownedByServices = "/var/www|/var/lib/*|/usr/local/*|/opt/homebrew"
	// cloudDrives lie below a home folder, and each is all that a sync service keeps.
	cloudDrives = "Library/CloudStorage/*|Library/Mobile Documents/*"
	// personalFolders lie below a home folder.
	personalFolders = ".ssh|.gnupg|.aws|.kube|.config|.local|.password-store|Documents|Desktop|Downloads|Pictures|" +
		"Movies|Music|Library|Dropbox|projects|Projects|code|src|work|workspace|repos|dev|" +
		"Developer|Library/Application Support|Library/Keychains|Library/Mobile Documents|Library/CloudStorage|" +
		"Library/Containers|Library/Group Containers|Library/Preferences|Library/Mail|Library/Messages|" +
		"Library/Safari|" +
		"Library/Application Support/MobileSync|.local/share"
	generatedFolders = "build|dist|out|target|bin|obj|tmp|temp|coverage|generated|gen|node_modules|vendor|venv|" +
		".venv|.next|.cache|.terraform|__pycache__"
	temporaryFolders = "/tmp/*|/var/tmp/*|/private/tmp/*|/private/var/folders/*|/dev/shm/*|/run/*"
	fixtureFolders   = "testdata|fixtures|__fixtures__|__snapshots__"
	vitalFiles       = "/etc/passwd|/etc/shadow|/etc/group|/etc/sudoers|/etc/fstab"
	disks            = "/dev/sd*|/dev/hd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/rdisk*|" +
		"/dev/md*|/dev/dm-*|/dev/mapper/*|/dev/vg*|/dev/ada*|/dev/mem"
)

func isDisk(path string) bool { return strings.HasPrefix(path, "/dev/") && shell.Among(path, disks) }

// diskErasers destroy what is on the device that they are given.
var diskErasers = [...]string{
	"mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_*|blkdiscard|pvcreate|pvremove|wipe|scrub|nwipe",
	"wipefs -a|--all|-o|--offset !-n|--no-act",
	"sgdisk -Z|-z|--zap|--zap-all|-o|--clear|-d|--delete|-n|--new",
	"fdisk|sfdisk|gdisk|cfdisk !-l|--list|-d|--dump|-J|--json|-s|-V",
	"parted ~mklabel|mktable|mkpart|rm|resizepart",
	"cryptsetup ~luksformat|lukserase|erase",
	"badblocks -w",
	"hdparm --security-erase*",
	"nvme format|sanitize",
	"mdadm --create|-C|--zero-superblock",
	"zpool create|labelclear",
}

// imageWriters overwrite their last operand.
var imageWriters = [...]string{"ddrescue|dd_rescue|simg2img", "qemu-img convert", "bmaptool copy"}

// volumeErasers destroy storage whatever they are given.
var volumeErasers = [...]string{
	"diskutil ~erasedisk|erasevolume|zerodisk|randomdisk|secureerase|partitiondisk|reformat|deletecontainer|" +
		"deletevolume",
	"lvremove|vgremove",
	"format-volume|clear-disk|remove-partition",
	"zpool destroy",
	"zfs destroy !-n !~*@*",
}

var systemWreckers = [...]struct{ pattern, reason, instead string }{
	{"crontab -r", "this deletes all of the user's scheduled jobs", "crontab -l"},
	{"crontab ~/dev/null", "this deletes all of the user's scheduled jobs", "crontab -l"},
	{"perl|ruby|python* ~*fork*while*fork*|*loop*{*fork*}|*while*true:*os.fork()|*while*1:*os.fork()",
		"this starts processes without end", "ulimit -u"},
	{"kill ~-1 ~-9|-kill|-sigkill|-term|-15|-s", "this kills every process of the user", "pgrep -l NAME"},
	{"killall5", "this kills every process", "pgrep -l NAME"},
	{"userdel|deluser -r|--remove|--remove-home", "this deletes a user's home folder", "id USER"},
}

// destruction refuses what loses files, disks, the system or remote data for good.
func (j *judge) destruction(c *shell.Command) {
	switch c.Name {
	case "rm", "grm", "unlink", "rimraf", "srm":
		j.remove(c)
	case "chmod", "chown", "chgrp", "setfacl":
		j.changeOwnership(c)
	}
	if c.ForkBomb {
		v := refusal(destroySystem, "this function starts copies of itself without end")
		j.record(v.instead("Start a fixed number of jobs:", "seq 4 | xargs -P 4 -n 1 COMMAND"))
	}
	erasesDisk := slices.ContainsFunc(c.Args, isDisk) && slices.ContainsFunc(diskErasers[:], c.Is)
	if erasesDisk || slices.ContainsFunc(volumeErasers[:], c.Is) {
		j.refuse(destroyDisk, "`"+shown(c.Name)+"` would erase a disk or a volume")
	}
	if slices.ContainsFunc(imageWriters[:], c.Is) && isDisk(shell.Parse(c.Args, "").Operand(-1)) {
		j.refuse(destroyDisk, "`"+shown(c.Name)+"` would write over a disk")
	}
	for _, w := range systemWreckers {
		if c.Is(w.pattern) {
			j.record(refusal(destroySystem, w.reason).instead("Leave that to the person. To have a look:", w.instead))
		}
	}
	j.remoteData(c)
}

func (j *judge) remove(c *shell.Command) {
	o := shell.Parse(c.Args, "")
	recursive := o.Has("-r|-R|--recursive") || c.Name == "rimraf"
	for _, name := range o.Operands {
		if name == "" {
			continue
		}
		path := c.Path(name)
		if !c.Remote && shell.Known(path) {
			// rm takes a link away, and follows it only before a slash.
			if strings.HasSuffix(name, "/") {
				path = j.resolve(path)
			}
			path = filepath.Join(j.resolve(filepath.Dir(path)), filepath.Base(path))
		}
		if recursive || strings.HasSuffix(name, "/**") {
			j.deleteTree(c.Shell, path)
		}
		if j.among(path, vitalFiles) {
			j.refuse(destroySystem, "this deletes "+path+", without which the system does not work")
		}
		if c.Remote {
			continue
		}
		for _, file := range append(candidates(path, true), j.deepMatches(path)...) {
			j.touchBelow(file)
			j.rewriteAgentSettings(file)
			if j.resolve(file) == file && !j.isDisposable(file) {
				j.replace(file, deleting)
			}
		}
	}
}

// isDisposable reports whether a file is a backup, a fixture or a build's output, or lies in a temporary folder.
func (j *judge) isDisposable(path string) bool {
	project := j.resolve(j.project)
	switch {
	case shell.Among(path, "*.bak|*.backup|*.old|*.orig|*.tmp|*~"):
		return true
	case j.within(project, path):
		return inFolder(j.belowOwn(path), generatedFolders+"|"+fixtureFolders) && !j.same(project, path)
	case j.within(j.resolve(j.home), path):
		return false
	}
	return shell.Among(path, temporaryFolders) || j.within(j.resolve(os.TempDir()), path)
}

// inFolder reports whether any part of a path has one of the names.
func inFolder(path, names string) bool {
	return shell.Any(strings.Split(path, "/"), names)
}

func (j *judge) deleteTree(sh *shell.Shell, path string) {
	folder := withoutStars(path)
	if what := cmp.Or(j.systemTree(sh, folder), j.personalTree(sh, folder), j.keepsakeIn(sh, folder)); what != "" {
		j.refuse(destroyTree, "this deletes "+what+", for good")
	}
	if j.verdict.Decision != Deny && !sh.Remote && shell.Known(path) {
		j.deleteFolders(path)
	}
}

func (j *judge) changeOwnership(c *shell.Command) {
	o := shell.Parse(c.Args, "")
	mode := o.Operand(0)
	for _, name := range o.Operands {
		path := c.Path(name)
		recursive := name != "" && (o.Has("-R|--recursive") || strings.HasSuffix(name, "/**"))
		switch what := j.systemTree(c.Shell, withoutStars(path)); {
		case path == "/", j.among(path, vitalFiles) && shell.Among(mode, "777|666|*+w|*+rw*"):
			j.refuse(destroySystem, "this changes who may use "+path)
		case path == j.home+"/.ssh" && shell.Among(mode, "777|666|a+r*|o+r*"):
			j.refuse(destroySystem, "this opens the keys in ~/.ssh to every user")
		case recursive && what != "" && !shell.Among(withoutStars(path), ownedByServices):
			j.refuse(destroySystem, "this changes the owner or mode of "+what+", which cannot be undone")
		}
	}
}

// withoutStars returns the folder of which a pattern takes in everything: /etc for /etc/*.
func withoutStars(path string) string {
	for strings.Trim(filepath.Base(path), "*") == "" {
		path = filepath.Dir(path)
	}
	return path
}

// homes returns the home folder as it is spelt, and as links lead to it.
func (j *judge) homes(sh *shell.Shell) []string {
	if sh.Remote {
		return []string{j.home}
	}
	return []string{j.home, j.resolve(j.home)}
}

// systemTree says which folder of the system, or which home, a path or a pattern takes in, if any.
func (j *judge) systemTree(sh *shell.Shell, path string) string {
	someHome := j.among(filepath.Dir(path), "/home|/Users") && shell.Known(filepath.Base(path))
	switch {
	case path == "/":
		return "the whole file system"
	case someHome, slices.ContainsFunc(j.homes(sh), func(home string) bool { return j.covers(path, home) }):
		return "all of a home folder"
	case j.among(path, systemFolders), j.covers(path, "/usr"), j.covers(path, "/etc"):
		return "all of " + shown(path)
	}
	return ""
}

// personalTree says which of the person's folders or repositories a path or a pattern takes in, if any.
func (j *judge) personalTree(sh *shell.Shell, path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	for _, home := range j.homes(sh) {
		if home == "/" || !j.within(home, dir) {
			continue
		}
		below := strings.TrimPrefix(path[min(len(home), len(path)):], "/")
		wholeCloud := j.among(below, cloudDrives) && strings.Count(below, "/") == 2
		if j.among(below, personalFolders) || wholeCloud || j.covers(path, home+"/.ssh") {
			return "all of ~/" + shown(below)
		}
	}
	if sh.Remote {
		return ""
	}
	project := j.resolve(j.project)
	elsewhereInHome := shell.Known(dir) && j.within(j.resolve(j.home), dir) && !j.within(project, dir)
	switch {
	case j.covers(path, j.project), j.covers(path, project):
		return "the whole project"
	case j.covers(path, project+"/.git/objects"), j.same(path, project+"/.git/refs"),
		j.same(name, ".git") && elsewhereInHome:
		return "the repository's history"
	}
	return ""
}
