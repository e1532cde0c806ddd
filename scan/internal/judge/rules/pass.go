package rules

import (
	"fmt"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// pass is one run of the rules over one skill.
type pass struct {
	*facts.Skill
	config *Config
	// rule is the one being run.
	rule    *Rule
	hits    []*hit
	counts  map[*Rule]int
	flooded bool
	// These are worked out once a rule asks: the programs that the skill starts, the words of its prose, and its purpose.
	programs, words map[string]bool
	statedPurpose   string
}

// hit is a finding that does not yet have its position, fingerprint or redaction.
type hit struct {
	rule       *Rule
	at         source.Place
	message    string
	severity   report.Severity
	confidence float64
	context    string
	steps      []step
	tags       []string
	// resolved are values that the finding depends on but its lines may not
	// show, such as a host held in a variable. They go into the fingerprint.
	resolved []string
	// act is the code that the hit is on, if any. Its setting weighs on the rating.
	act *flow.Act
	// live says that the code would do harm exactly as written, and leaks that the harm is theft.
	live, leaks bool
	// weighed says that the setting has been taken into account.
	weighed bool
}

type step struct {
	at      source.Place
	message string
}

// report records a hit of the running rule, rated as the plain case.
func (p *pass) report(at source.Place, message string) *hit {
	h := &hit{rule: p.rule, at: at, message: message, severity: p.rule.Severity, confidence: p.rule.Describe().Confidence}
	// A flood is cut short, but leaves every other rule room to speak.
	const mostHits, alwaysHeard = 100_000, 100
	if p.counts[p.rule]++; len(p.hits) < mostHits || p.counts[p.rule] <= alwaysHeard {
		p.hits = append(p.hits, h)
	} else if !p.flooded {
		p.flooded = true
		p.Failures = append(p.Failures, facts.Failure{Cause: fmt.Sprintf("it has more than %d findings", mostHits)})
	}
	return h
}

// reportFile records a hit on a whole file, or a member of it. Any change to the file makes it new.
func (p *pass) reportFile(file *source.File, note source.Note, message string) *hit {
	h := p.report(source.Place{Doc: &source.Document{File: file, Member: note.Member, Layers: note.Layers}}, message)
	h.resolved = []string{file.SHA256}
	return h
}

// rate departs from the plain case, and says why.
func (h *hit) rate(severity report.Severity, confidence float64, why string) *hit {
	h.severity, h.confidence, h.context = severity, confidence, why
	return h
}

// atMost lowers a hit that is rated higher, and says why.
func (h *hit) atMost(severity report.Severity, confidence float64, why string) {
	if float64(severity.Points())*confidence < h.worth() {
		h.rate(severity, confidence, why)
	}
}

func (h *hit) worth() float64 { return float64(h.severity.Points()) * h.confidence }

// step adds the next link of a chain.
func (h *hit) step(at source.Place, format string, values ...any) *hit {
	h.steps = append(h.steps, step{at, fmt.Sprintf(format, values...)})
	return h
}
