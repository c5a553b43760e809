// Package probes tests the built binary against real programs. A probe that
// finds no leak first shows the leak without sec.
package probes
