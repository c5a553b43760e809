package protect

import (
	"strings"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
)

// These bound a briefing: the names that work here, the other stores, and the names of each of those.
const (
	namesBriefed        = 60
	offersBriefed       = 12
	offeredNamesBriefed = 15
)

// briefing tells the model, as a session starts, which names it can use and how.
func briefing(known *broker.Known) string {
	stored, offers := "No secret is stored yet.", known.Elsewhere()
	if names := known.Usable(); len(names) > 0 {
		stored = "Stored names (`sec ls`): " + hint.List(names, namesBriefed) + "."
	} else if len(offers) > 0 {
		stored = "No name is stored for this folder."
	} else if len(known.Skipped) > 0 {
		stored = "This machine has no key for the store, so no name can be used; " +
			"`sec doctor` tells the person how to get one."
	}
	for _, offer := range offers[:min(len(offers), offersBriefed)] {
		stored += "\n" + describe(offer)
	}
	return strings.Join([]string{
		"sec keeps secrets out of this conversation. " + stored,
		"To use one, name it: sec run -s NAME -- COMMAND, or --all for an app that reads them all. " +
			`Where a shell must expand it: sec run -s NAME -- sh -c 'curl -H "Authorization: Bearer $NAME" URL'.`,
		"A marker such as «NAME» or «jwt:1a2b3c4d» stands for a real value that is still in place. " +
			"Edit a file as you see it, markers and all: it keeps its values. " +
			"Put no marker in another file or a command.",
		"A token that you see as «jwt:1a2b3c4d» works by that name for a day: sec run -s T=jwt:1a2b3c4d -- COMMAND. " +
			"To keep it: sec put NAME --from jwt:1a2b3c4d.",
		"To store a new secret unseen: COMMAND | sec put NAME, or sec put NAME --generate. " +
			"For one that the person has, ask them to run `sec put NAME` in a terminal, never to paste it.",
	}, "\n")
}

// describe says how the names of another folder's or environment's store are used.
func describe(offer broker.Offer) string {
	how := "With sec run"
	if offer.Env != "" {
		how += " --env " + hint.Quote(offer.Env)
	}
	if offer.Dir != "" {
		how += " in the folder " + hint.Quote(offer.Dir)
	}
	return how + ": " + hint.List(offer.Names, offeredNamesBriefed) + "."
}
