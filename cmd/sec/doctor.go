package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/cmd/sec/internal/doctor"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "check the key, the stores and the hooks, and look for secrets lying about",
		Description: `Each problem comes with its fix. It prints names, never values.
It exits 0 if there is no problem, 1 if there is one and 2 if it could not look.

Examples:
   sec doctor
   sec doctor --json | jq '.checks[] | select(.status == "problem")'`,
		Flags:        withScopeFlags(jsonFlag()),
		OnUsageError: couldNotLook,
		Action:       looking(runDoctor),
	}
}

func runDoctor(c *cli.Context) (found, incomplete bool, err error) {
	if _, err := exactly(c, 0); err != nil {
		return false, true, err
	}
	scope, err := scopeOf(c)
	if err != nil {
		return false, true, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return false, true, err
	}
	scope.Dirs = []string{dir}
	results := doctor.Examine(c.Context, scope, agentsToExamine())
	count := map[doctor.Status]int{}
	for _, r := range results {
		count[r.Status]++
	}
	if c.Bool("json") {
		err = printJSON(map[string]any{
			"checks": results, "problems": count[doctor.Problem], "unchecked": count[doctor.Unchecked],
		})
	} else {
		printDoctor(results, count)
	}
	return count[doctor.Problem] > 0, count[doctor.Unchecked] > 0, err
}

func printDoctor(results []doctor.Result, count map[doctor.Status]int) {
	for _, r := range results {
		fmt.Printf("%-9s %s: %s\n", r.Status, r.Check, r.Detail)
		if r.Fix != "" {
			fmt.Printf("%-9s fix: %s\n", "", r.Fix)
		}
	}
	summary := counted(count[doctor.Problem], "problem")
	if n := count[doctor.Unchecked]; n > 0 {
		summary += ", and " + counted(n, "check") + " could not be made"
	}
	fmt.Printf("\n%s.\n", summary)
}
