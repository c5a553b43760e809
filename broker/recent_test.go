package broker

import (
	"os"
	"strings"
	"testing"
)

func TestRecentWorkIsKeptOnlyWhileNothingChanges(t *testing.T) {
	home, public := emptyHome(t)
	shop, other := newProject(t, home+"/shop", public), newProject(t, home+"/other", public)
	first, pulled, elsewhere := random(), random(), random()
	shop.put("FIRST", first)
	shop.Recent = new(Recent)
	if a, b := shop.load(), shop.load(); a.Stores[0] != b.Stores[0] || a.KnownOnly() != b.KnownOnly() {
		t.Error("the work was done again")
	}
	if !shop.masks(first) || shop.masks(pulled) || shop.masks(elsewhere) {
		t.Fatal("it does not mask just what is stored")
	}
	if shop.arrives("PULLED", pulled); !shop.masks(pulled) {
		t.Error("a change to the store was missed")
	}
	if other.put("ELSEWHERE", elsewhere); !shop.masks(elsewhere) {
		t.Error("a change to the memory was missed")
	}
	must(t, os.WriteFile(shop.path, []byte("["), 0o600))
	if _, err := Load(shop.Scope); err == nil {
		t.Error("a damaged store was missed")
	}
}

// A file of the memory is told from the last by its start alone.
func TestEachChangeToALongMemoryIsSeen(t *testing.T) {
	home, public := emptyHome(t)
	shop, other := newProject(t, home+"/shop", public), newProject(t, home+"/other", public)
	shop.Recent = new(Recent)
	other.put("LONG", strings.Repeat(random(), 100))
	for range 3 {
		value := random()
		if shop.masks(value) {
			t.Fatal("an unknown value is masked")
		}
		if other.put("TOKEN", value); !shop.masks(value) {
			t.Error("a change was missed")
		}
	}
}
