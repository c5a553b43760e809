package memory

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sec/sec/store"
)

func records(home string, count, size int, like Record) (made []Record) {
	for i := range count {
		like.Home, like.Store, like.Name = home, home+"/store", fmt.Sprint(like.Seen, "_", i)
		like.Value = store.NewValue(make([]byte, size))
		made = append(made, like)
	}
	return made
}

func (c Contents) count(home string) (n int) {
	for _, r := range c.Records {
		if r.Home == home {
			n++
		}
	}
	return n
}

func TestClonesPushNothingOut(t *testing.T) {
	c := Contents{Records: records("mine", 100, 40, Record{Seen: 1})}
	for clone := range 6 {
		c.Add(records(fmt.Sprint("clone", clone), 20_000, 40, Record{Seen: 2, Asked: true})...)
		c.bound(nil)
	}
	total := 0
	for _, r := range c.Records {
		total += r.weight()
	}
	if c.count("mine") != 100 || c.count("clone5") == 0 || total > maxWeight {
		t.Errorf("kept %d of mine and %d of a clone's, weighing %d", c.count("mine"), c.count("clone5"), total)
	}
}

func TestUncommittedValuesGoLast(t *testing.T) {
	const size = 1 << 20
	c := Contents{Records: records("only copies", 14, size, Record{Seen: 1, Uncommitted: true})}
	c.Add(records("since committed", 4, size, Record{Seen: 2, Uncommitted: true})...)
	c.Add(records("cloned", 3, size, Record{Seen: 3})...)
	c.bound(func(r Record) bool { return r.Home == "since committed" })
	if c.count("only copies") != 14 || len(c.Records) != 15 {
		t.Errorf("kept %d only copies among %d", c.count("only copies"), len(c.Records))
	}
}

func TestLifetimes(t *testing.T) {
	seen := Now()
	for days, want := range map[time.Duration]int{0: 2, 2: 1, 89: 1, 91: 0} {
		c := Contents{Records: []Record{{Store: "/a", Seen: seen}, {Seen: seen}}}
		if c.expire(seen.Time().Add(days * 24 * time.Hour)); len(c.Records) != want {
			t.Errorf("after %d days there are %d records", days, len(c.Records))
		}
	}
}

func TestCatchesDoNotPushOutALogin(t *testing.T) {
	var c Contents
	catch := func(count int, at Time) {
		for _, r := range records("shop", count, 200, Record{Seen: at, Asked: true}) {
			r.Store = ""
			c.Records = append(c.Records, r)
		}
	}
	catch(2, 1)
	login := c.Records[0].Identity()
	for at := range Time(2000) {
		catch(1, 10+at)
	}
	for at := range Time(20) {
		catch(1000, 5000+at)
		c.bound(nil)
	}
	isLogin := func(r Record) bool { return r.Identity() == login }
	isLatest := func(r Record) bool { return r.Seen == 5019 }
	if !slices.ContainsFunc(c.Records, isLogin) || !slices.ContainsFunc(c.Records, isLatest) || len(c.Records) > 3000 {
		t.Errorf("among %d records, the login or the latest crowd is missing", len(c.Records))
	}
}

func TestExpiryLeavesSharedContentsAlone(t *testing.T) {
	shared := Contents{Records: []Record{{Name: "old", Seen: 1}, {Name: "new", Seen: Now()}}}
	c := shared
	if c.expire(time.Now()); len(c.Records) != 1 || shared.Records[0].Name != "old" {
		t.Errorf("%d records are left, and the first shared one is %s", len(c.Records), shared.Records[0].Name)
	}
}
