// Package broker says which values are known, and which of them a command gets.
//
// The two questions are kept apart. Which store hands a value over is narrow and
// exact: [Scope.Stores] lists them, and [Known.Grant] looks names up in them for a
// command, which package proc runs. What is masked is as wide as the machine can
// make it: [Load] gathers the values of every store of the repository, of the
// environment, and of the machine's memory.
//
// [Update] changes a store so that nothing is lost, and [Restore] brings a value back.
package broker
