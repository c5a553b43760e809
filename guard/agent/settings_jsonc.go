package agent

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// withoutComments returns JSONC as plain JSON, with every line where it was. Text that is neither stays as it is.
func withoutComments(text []byte) []byte {
	// A comment may end the file without a line break.
	if plain, err := hujson.Standardize(slices.Concat(text, []byte("\n"))); err == nil {
		return plain[:len(text)]
	}
	return text
}

// withCommentsOf returns edited JSON with the comments and the layout that
// its parts have in the JSONC that it was made from. New parts keep their own.
func withCommentsOf(saved, edited []byte) ([]byte, error) {
	before, err := hujson.Parse(slices.Concat(bytes.TrimSuffix(saved, []byte("\n")), []byte("\n")))
	if err != nil {
		return nil, err
	}
	after, err := hujson.Parse(edited)
	if err != nil {
		return nil, err
	}
	merged := mergeValue(before, after)
	return merged.Pack(), nil
}

func sameValue(a, b hujson.Value) bool {
	a, b = a.Clone(), b.Clone()
	a.Standardize()
	b.Standardize()
	return SameJSON(a.Pack(), b.Pack())
}

// mergeValue returns what after says, in the form of before.
func mergeValue(before, after hujson.Value) hujson.Value {
	if sameValue(before, after) {
		return before
	}
	switch edited := after.Value.(type) {
	case *hujson.Object:
		if saved, ok := before.Value.(*hujson.Object); ok {
			mergeObject(saved, edited)
		}
	case *hujson.Array:
		if saved, ok := before.Value.(*hujson.Array); ok {
			mergeArray(saved, edited)
		}
	}
	before.Value = after.Value
	return before
}

func mergeObject(saved, edited *hujson.Object) {
	var savedGaps, gaps []*hujson.Extra
	for i := range saved.Members {
		savedGaps = append(savedGaps, &saved.Members[i].Name.BeforeExtra)
	}
	from := make([]int, len(edited.Members))
	for i := range edited.Members {
		member := &edited.Members[i]
		gaps = append(gaps, &member.Name.BeforeExtra)
		from[i] = slices.IndexFunc(saved.Members, func(m hujson.ObjectMember) bool {
			return sameValue(m.Name, member.Name)
		})
		if from[i] >= 0 {
			member.Name = saved.Members[from[i]].Name
			member.Value = mergeValue(saved.Members[from[i]].Value, member.Value)
		}
	}
	mergeGaps(append(savedGaps, &saved.AfterExtra), append(gaps, &edited.AfterExtra), from)
}

func mergeArray(saved, edited *hujson.Array) {
	var savedGaps, gaps []*hujson.Extra
	for i := range saved.Elements {
		savedGaps = append(savedGaps, &saved.Elements[i].BeforeExtra)
	}
	from, next := make([]int, len(edited.Elements)), 0
	for i := range edited.Elements {
		item := &edited.Elements[i]
		gaps, from[i] = append(gaps, &item.BeforeExtra), -1
		same := func(other hujson.Value) bool { return sameValue(other, *item) }
		if found := slices.IndexFunc(saved.Elements[next:], same); found >= 0 {
			from[i], next = next+found, next+found+1
			*item = saved.Elements[from[i]]
		}
	}
	mergeGaps(append(savedGaps, &saved.AfterExtra), append(gaps, &edited.AfterExtra), from)
}

// mergeGaps keeps the comments between the items of an object or an array. There is a gap before
// each item and one after the last. from has the place of each item among the saved ones, or -1.
func mergeGaps(saved, edited []*hujson.Extra, from []int) {
	comments := func(gap *hujson.Extra) []byte { return bytes.TrimRight(*gap, " \t\n") }
	next := 0
	for i, source := range append(from, len(saved)-1) {
		if source < 0 {
			// What follows the last item on its line stays with that item.
			if i > 0 && next == len(saved)-1 {
				remark, rest, _ := bytes.Cut(*saved[next], []byte("\n"))
				if len(bytes.TrimSpace(remark)) > 0 && !bytes.Contains(remark, []byte("/*")) {
					*edited[i], *saved[next] = joinGaps(remark, *edited[i]), append([]byte("\n"), rest...)
				}
			}
			continue
		}
		var orphans []byte
		for _, gap := range saved[min(next, source):source] {
			orphans = append(orphans, comments(gap)...)
		}
		if isEmptied := len(*saved[source]) == 0 && i == len(from); !isEmptied || len(saved) > 1 {
			*edited[i] = *saved[source]
		}
		*edited[i], next = joinGaps(orphans, *edited[i]), source+1
	}
}

// joinGaps puts comments before a gap, and sees that they end with their line.
func joinGaps(comments, gap []byte) []byte {
	if len(comments) > 0 && !bytes.HasPrefix(gap, []byte("\n")) {
		return slices.Concat(comments, []byte("\n"), gap)
	}
	return slices.Concat(comments, gap)
}
