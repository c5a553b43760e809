// Package proc runs a [Command] under a mask, and in every other way as it would run bare:
//
//   - Its stdout and stderr are pipes, or one pipe if sec's own are one file, so
//     that their order holds. Each is a stream, which is masked on its way out.
//   - It stays in sec's process group. A signal to the group reaches it
//     directly, and only a signal to sec alone is passed on. A witness process
//     tells the two apart.
//   - If stdout is a terminal it gets a session with a terminal of its own, so
//     that what it writes to /dev/tty is masked too.
//   - If it leaves a daemon holding a stream, a detached copier takes the stream over.
//
// The session's leader and the copier are the running program, started again under another name.
package proc
