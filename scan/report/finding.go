package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Finding is something a careful reviewer would stop at. All of its text may
// come from the skill: secrets are redacted, but nothing is escaped.
type Finding struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Category   string   `json:"category"`
	Severity   Severity `json:"severity"`
	Confidence float64  `json:"confidence"`
	Location   Location `json:"location"`
	// Message says what was found here; Explanation, why such things matter.
	Message     string `json:"finding"`
	Explanation string `json:"explanation"`
	Remediation string `json:"remediation"`
	// Context says, in one sentence, why the finding has its severity.
	Context string `json:"context,omitempty"`
	// Steps lead from a chain's source to its sink.
	Steps       []Step   `json:"steps,omitempty"`
	Tags        []string `json:"tags"`
	Fingerprint string   `json:"match_fingerprint"`
	Status      Status   `json:"status"`
	// Former are other fingerprints that earlier releases gave this finding. A baseline may hold one of them.
	Former []string `json:"-"`
	// Executable says that the finding is in a file that runs, which weighs more.
	Executable bool `json:"executable,omitempty"`
}

// Tags that change how a finding gates.
const (
	// TagIncomplete marks unread content. It fails the gate whatever the score.
	TagIncomplete = "incomplete"
	// TagPolicy marks a breach of the repository's policy. It too fails the gate.
	TagPolicy = "policy"
)

// Has reports whether the finding carries the tag.
func (f *Finding) Has(tag string) bool { return slices.Contains(f.Tags, tag) }

// Step is one link of a chain.
type Step struct {
	Message  string   `json:"message"`
	Location Location `json:"location"`
}

// Location is a place in a skill. Lines and columns count from 1, columns in
// code points, and the end column is exclusive.
type Location struct {
	// File is relative to the skill's folder, and is always the file on disk.
	File        string `json:"file"`
	StartLine   int    `json:"start_line"`
	StartColumn int    `json:"start_column"`
	EndLine     int    `json:"end_line"`
	EndColumn   int    `json:"end_column"`
	// Member is the path within File, if that is a container; "!" separates nested ones.
	Member string `json:"member,omitempty"`
	// MemberLine is the line within Member.
	MemberLine int `json:"member_line,omitempty"`
	// Layers name what the text was packed or encoded in, outermost first.
	Layers  []string `json:"layers,omitempty"`
	Snippet Snippet  `json:"snippet,omitzero"`
	// URL shows the place in another repository, if File is a marketplace that points there.
	URL string `json:"url,omitempty"`
	// LineHash is GitHub's primaryLocationLineHash for StartLine of File.
	LineHash string `json:"-"`
}

// Snippet is the first line of the evidence, unpacked, clipped and redacted,
// in three parts so that Match can be underlined.
type Snippet struct {
	Before string `json:"before,omitempty"`
	Match  string `json:"match"`
	After  string `json:"after,omitempty"`
}

// Status says whether a finding is already known.
type Status string

// Only new findings gate; accepted ones do not score either.
const (
	StatusNew      Status = "new"
	StatusExisting Status = "existing"
	StatusAccepted Status = "accepted"
)

// Severity is how much harm a finding stands for.
type Severity string

// The severities, mildest first.
const (
	Low      Severity = "LOW"
	Medium   Severity = "MEDIUM"
	High     Severity = "HIGH"
	Critical Severity = "CRITICAL"
)

// Points is what a finding of this severity is worth; it also orders severities.
func (s Severity) Points() int {
	switch s {
	case Critical:
		return 50
	case High:
		return 25
	case Medium:
		return 10
	case Low:
		return 5
	}
	return 0
}

// WorstFirst orders findings by severity and confidence, then by place.
func WorstFirst(a, b Finding) int {
	if bySeverity := cmp.Compare(b.Severity.Points(), a.Severity.Points()); bySeverity != 0 {
		return bySeverity
	}
	return cmp.Or(
		cmp.Compare(b.Confidence, a.Confidence),
		strings.Compare(a.Location.File, b.Location.File),
		cmp.Compare(a.Location.StartLine, b.Location.StartLine),
		cmp.Compare(a.Location.StartColumn, b.Location.StartColumn),
		strings.Compare(a.ID, b.ID),
		strings.Compare(a.Fingerprint, b.Fingerprint),
	)
}

// Fingerprint identifies a finding within its skill. Baselines store the
// result, so it must never change for the same arguments.
func Fingerprint(ruleID, file string, evidence ...string) string {
	var fields []byte
	for _, field := range append([]string{ruleID, file}, evidence...) {
		fields = fmt.Appendf(fields, "%d:%s", len(field), field)
	}
	sum := sha256.Sum256(fields)
	return hex.EncodeToString(sum[:16])
}
