package proxy

import (
	"net"
	"net/netip"
)

// OwnUserOnly returns a listener on loopback that drops the connections of other users.
// It is for a Filter whose URL stands on a command line, where they can read its token.
func OwnUserOnly(listener net.Listener) net.Listener { return ownUserListener{listener} }

type ownUserListener struct{ net.Listener }

func (l ownUserListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		from, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
		to, _ := netip.ParseAddrPort(conn.LocalAddr().String())
		if from.Addr().Is4() && to.Addr().Is4() && isOwnSocket(from, to) {
			return conn, nil
		}
		conn.Close()
	}
}
