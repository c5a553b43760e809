package proxy

import (
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// isOwnSocket reports whether this user has the connection from one local address to another.
func isOwnSocket(from, to netip.AddrPort) bool {
	listed, _ := exec.Command("/usr/sbin/lsof", "-nP", "-Fn", "-a",
		"-u", strconv.Itoa(os.Geteuid()), "-iTCP@"+from.String()).Output()
	return slices.Contains(strings.Fields(string(listed)), "n"+from.String()+"->"+to.String())
}
