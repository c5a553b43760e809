// Package proxy is sec on the wire: it puts bound values into requests on their
// way out, and takes them out of the replies.
//
// A command holds only a [Secret]'s placeholder, and is pointed at a [Proxy]. That
// tunnels most connections blind. One to a bound host goes to an [Interceptor], which
// ends its TLS under an [Authority] that lives in memory, swaps the placeholder
// for the value, opens verified TLS to the very host that was dialled, and scrubs the reply.
//
// A [Filter] stands between an agent and its model API, and masks every request.
//
// [Listen], [NewServer], [Upstream], [Forward] and [Decoded] are the plumbing under all of that.
// Nothing here logs, since net/http's messages quote what was sent.
package proxy
