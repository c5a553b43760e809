package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
)

// printJSON writes a command's result for --json.
func printJSON(result any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// say tells the user what a command did.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func sayFaults(known *broker.Known) {
	for _, fault := range known.Faults() {
		fmt.Fprintln(os.Stderr, hint.Text(fault))
	}
}
