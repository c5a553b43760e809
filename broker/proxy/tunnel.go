package proxy

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"sync"
)

// A tunnel is a connection after its CONNECT, with whatever was read ahead of that.
type tunnel struct {
	net.Conn
	ahead  *bufio.Reader
	target string
}

func (t *tunnel) Read(p []byte) (int, error) {
	if t.ahead.Buffered() > 0 {
		return t.ahead.Read(p)
	}
	return t.Conn.Read(p)
}

// accept agrees to a CONNECT, and takes its connection over.
func accept(w http.ResponseWriter, target string) (*tunnel, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		conn.Close()
		return nil, err
	}
	return &tunnel{conn, buffered.Reader, target}, nil
}

// splice copies both ways until both have ended.
func splice(a, b net.Conn) {
	var back sync.WaitGroup
	back.Go(func() { pour(a, b) })
	pour(b, a)
	back.Wait()
}

// pour passes on the end of src as a half close, since its peer may still be waiting for an answer.
func pour(dst, src net.Conn) {
	if t, ok := dst.(*tunnel); ok {
		dst = t.Conn
	}
	_, err := io.Copy(dst, src)
	if half, ok := dst.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
		dst.Close()
	}
}

// A handOver is a listener whose connections come from another server.
type handOver struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newHandOver() *handOver {
	return &handOver{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (h *handOver) give(conn net.Conn) {
	select {
	case h.conns <- conn:
	case <-h.closed:
		conn.Close()
	}
}

func (h *handOver) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

func (h *handOver) Close() error {
	h.once.Do(func() { close(h.closed) })
	return nil
}

func (h *handOver) Addr() net.Addr { return &net.TCPAddr{} }
