package main

import (
	"encoding/json"
	"os"
)

// printJSON writes a command's result for --json.
func printJSON(result any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
