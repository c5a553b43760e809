package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"strings"
)

// gRPC and WebSocket state the length of each message, so one is read whole and overwritten in place.

// maxMessageSize is far above the defaults of gRPC's and WebSocket's libraries.
const maxMessageSize = 256 << 20

var errMessage = errors.New("a message is too large, or in a form that cannot be checked")

// readMessage appends n bytes to message. It grows with what comes, and not with what was promised.
func readMessage(message *bytes.Buffer, r io.Reader, n uint64) error {
	if n > maxMessageSize || uint64(message.Len())+n > maxMessageSize {
		return errMessage
	}
	if _, err := io.CopyN(message, r, int64(n)); !errors.Is(err, io.EOF) {
		return err
	}
	return io.ErrUnexpectedEOF
}

// hasMessages reports whether a body is framed as in gRPC, which gRPC-Web and Connect's streams follow.
func hasMessages(header http.Header) bool {
	kind := strings.ToLower(header.Get("Content-Type"))
	isGRPC := strings.HasPrefix(kind, "application/grpc") && !strings.HasPrefix(kind, "application/grpc-web-text")
	return isGRPC || strings.HasPrefix(kind, "application/connect+")
}

// messages scrubs such a body. A compressed message is passed on uncompressed, which each may be.
func (s *scrubber) messages(body io.Reader, header http.Header) io.Reader {
	const prefixSize, compressed = 5, 1
	coding := cmp.Or(header.Get("Grpc-Encoding"), header.Get("Connect-Content-Encoding"))
	return &pieces{next: func() ([]byte, error) {
		prefix := make([]byte, prefixSize)
		if _, err := io.ReadFull(body, prefix); err != nil {
			return nil, err
		}
		var received bytes.Buffer
		if err := readMessage(&received, body, uint64(binary.BigEndian.Uint32(prefix[1:]))); err != nil {
			return nil, err
		}
		message := received.Bytes()
		if prefix[0]&compressed != 0 {
			plain, err := decoder(coding, &received)
			if err == nil {
				message, err = io.ReadAll(io.LimitReader(plain, maxMessageSize+1))
			}
			if err != nil || len(message) > maxMessageSize {
				return nil, errMessage
			}
		}
		s.overwrite(message)
		prefix = binary.BigEndian.AppendUint32([]byte{prefix[0] &^ compressed}, uint32(len(message)))
		return append(prefix, message...), nil
	}}
}

// The first two bytes of a WebSocket frame (RFC 6455, section 5.2).
const (
	finalBit, extensionBits, controlBit = 0x80, 0x70, 0x08
	maskedBit, length16, length64       = 0x80, 126, 127
)

// webSocket scrubs what the host sends on an upgraded connection. What the client sends is a body, and passes as it is.
func (s *scrubber) webSocket(r *http.Response) error {
	conn, ok := r.Body.(io.ReadWriteCloser)
	if !ok || !isWebSocket(r.Header) {
		return errors.New("it switches to a protocol that cannot be checked")
	}
	frames := bufio.NewReader(conn)
	// The fragments of a message are joined, since a value may span them.
	var message bytes.Buffer
	var opcode byte
	r.Body = struct {
		io.Reader
		io.WriteCloser
	}{&pieces{next: func() ([]byte, error) {
		first, length, err := readFrameHeader(frames)
		if err != nil {
			return nil, err
		}
		into := &message
		if first&controlBit != 0 {
			into = new(bytes.Buffer) // it may come between fragments
		}
		if err := readMessage(into, frames, length); err != nil {
			return nil, err
		}
		if first&controlBit == 0 {
			if opcode |= first; first&finalBit == 0 {
				return nil, nil
			}
			first, opcode = opcode, 0
		}
		defer into.Reset()
		s.overwrite(into.Bytes())
		return frame(first, into.Bytes()), nil
	}}, conn}
	return nil
}

func readFrameHeader(r io.Reader) (first byte, length uint64, err error) {
	var head [2]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, 0, err
	}
	if head[0]&extensionBits != 0 || head[1]&maskedBit != 0 {
		return 0, 0, errMessage
	}
	var wide [8]byte
	switch head[1] {
	case length16:
		_, err = io.ReadFull(r, wide[6:])
	case length64:
		_, err = io.ReadFull(r, wide[:])
	default:
		wide[7] = head[1]
	}
	return head[0], binary.BigEndian.Uint64(wide[:]), err
}

func frame(first byte, payload []byte) []byte {
	head := []byte{first, byte(len(payload))}
	if len(payload) >= 1<<16 {
		head = binary.BigEndian.AppendUint64([]byte{first, length64}, uint64(len(payload)))
	} else if len(payload) >= length16 {
		head = binary.BigEndian.AppendUint16([]byte{first, length16}, uint16(len(payload)))
	}
	return append(head, payload...)
}
