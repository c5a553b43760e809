// Package store keeps named secret values in a SOPS file.
//
// A store is an ordinary SOPS file in YAML, JSON or dotenv form. Its names are
// in clear. Each value is encrypted under the file's data key, a MAC covers all
// of them together, and the data key is wrapped once for each recipient.
//
// [Find] and [UserPath] say which stores apply in a folder. [Read] decrypts one
// with a set of [Keys]: [AllKeys] when the user asked for a value, [LocalKeys]
// for work that runs unasked. [List] needs no key. [Update] changes any number
// of names under a lock, and leaves either the old file or the new one.
//
// A store may come from a stranger's repository. So its size and shape are
// bounded before it is used, the names that this package returns are safe to
// print, and no error holds a value or a library's words about one.
package store

// Limits, beyond which a value or a store is refused.
const (
	MaxValueSize = 1 << 20
	MaxStoreSize = 32 << 20
)
