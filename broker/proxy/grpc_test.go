package proxy

import (
	"context"
	"net"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// chat answers each message with the caller's token after it, and ends with an error that quotes the token too.
func chat(_ any, stream grpc.ServerStream) error {
	token := metadata.ValueFromIncomingContext(stream.Context(), "authorization")[0]
	for message := new(wrapperspb.StringValue); stream.RecvMsg(message) == nil; {
		if err := stream.SendMsg(wrapperspb.String(message.Value + token + "!")); err != nil {
			return err
		}
	}
	return status.Error(codes.PermissionDenied, inWords(token))
}

func TestGRPC(t *testing.T) {
	r := newRig(t, grpc.NewServer(grpc.UnknownServiceHandler(chat)).ServeHTTP)
	conn, err := grpc.NewClient("passthrough:///"+r.host.Listener.Addr().String(),
		grpc.WithTransportCredentials(credentials.NewTLS(r.tls)),
		grpc.WithContextDialer(func(ctx context.Context, target string) (net.Conn, error) {
			conn, err := Dial(ctx, r.proxyURL().Host)
			if err != nil {
				return nil, err
			}
			return Connect(conn, target, http.Header{"Proxy-Authorization": {basic(r.proxy.login)}})
		}))
	check(t, err)
	defer conn.Close()
	bothWays := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", testPlaceholder)
	for name, c := range map[string]struct {
		words   []string
		options []grpc.CallOption
	}{
		"in turns": {words: []string{"one ", "two "}}, "only an error": {},
		"compressed": {[]string{"one "}, []grpc.CallOption{grpc.UseCompressor(gzip.Name)}},
	} {
		stream, err := conn.NewStream(ctx, bothWays, "/a/b", c.options...)
		check(t, err)
		var answer wrapperspb.StringValue
		for _, word := range c.words {
			check(t, stream.SendMsg(wrapperspb.String(word)))
			check(t, stream.RecvMsg(&answer))
			if strings.ReplaceAll(answer.Value, "*", "") != word+testMarker+"!" {
				t.Errorf("%s: got %q", name, answer.Value)
			}
		}
		check(t, stream.CloseSend())
		end := status.Convert(stream.RecvMsg(&answer))
		if end.Code() != codes.PermissionDenied || end.Message() != inWords(testMarker) {
			t.Errorf("%s: ended with %v", name, end)
		}
	}
}
