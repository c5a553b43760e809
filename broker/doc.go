// Package broker says which values are known, and which of them a command gets.
//
// [Load] gathers the values that are known in a [Scope], for the mask to look
// for. [Known.Grant] gives a command those that it asks for, and package proc runs it.
package broker
