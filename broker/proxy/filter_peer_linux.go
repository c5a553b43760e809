package proxy

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// isOwnSocket reports whether this user has the IPv4 connection from one local address to another.
func isOwnSocket(from, to netip.AddrPort) bool {
	const localColumn, remoteColumn, userColumn, inodeColumn = 1, 2, 7, 9
	spelled := func(a netip.AddrPort) string {
		return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(a.Addr().Unmap().AsSlice()), a.Port())
	}
	local, remote := spelled(from), spelled(to)
	// A program may reach an IPv4 address through an IPv6 socket, whose addresses then end in the same way.
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path)
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			// A socket that has been closed has no inode, and shows as root's.
			if len(row) <= inodeColumn || row[inodeColumn] == "0" {
				continue
			}
			if strings.HasSuffix(row[localColumn], local) && strings.HasSuffix(row[remoteColumn], remote) {
				return row[userColumn] == strconv.Itoa(os.Geteuid())
			}
		}
	}
	return false
}
