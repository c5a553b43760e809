package sweep

import (
	"cmp"
	"slices"

	"github.com/sec/sec/internal/hint"
)

// A Report is the result of a sweep. Its lists are sorted by file, and a value
// in a file's name is masked.
type Report struct {
	Findings  []Finding   `json:"findings"`
	Unscanned []Unscanned `json:"unscanned"`
	// Files counts those that were read in full, and Bytes all that was read, unpacked.
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// A Finding is one value in one file.
type Finding struct {
	Name  string `json:"name"`
	File  string `json:"file"`
	Count int    `json:"count"`
	// Line is that of the first occurrence, from 1, in the unpacked text. In a database it is 1.
	Line  int64 `json:"line"`
	Fixed bool  `json:"fixed"`
	// Kept says why Fix does not, or would not, mend the file.
	Kept string `json:"kept,omitempty"`
}

// Unscanned is a file or folder that could not be read in full.
type Unscanned struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Names returns the names that were found, sorted.
func (r *Report) Names() []string {
	names := make([]string, len(r.Findings))
	for i, finding := range r.Findings {
		names[i] = finding.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// record adds what was found in a file before err, if any, ended the reading.
func (r *run) record(path string, found tally, err error) {
	if err != nil || len(found.hits) > 0 {
		path = r.Matcher.Masked(path)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Bytes += found.bytes
	for name, hit := range found.hits {
		r.report.Findings = append(r.report.Findings, Finding{name, path, hit.count, hit.line, found.fixed, found.kept})
	}
	if err != nil {
		r.report.Unscanned = append(r.report.Unscanned, Unscanned{path, r.reason(err)})
	} else {
		r.report.Files++
	}
}

// reason describes err without the path, which stands beside it.
func (r *run) reason(err error) string {
	return r.Matcher.Masked(hint.Cause(err).Error())
}

func (r *run) finish() *Report {
	report := r.report
	// Empty lists, not null, in JSON.
	report.Findings = append([]Finding{}, report.Findings...)
	report.Unscanned = append([]Unscanned{}, report.Unscanned...)
	slices.SortFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(report.Unscanned, func(a, b Unscanned) int { return cmp.Compare(a.File, b.File) })
	return &report
}
