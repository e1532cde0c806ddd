package report

// Tags that a model review gives to findings.
const (
	// TagSemantic marks a finding of the review's own. It is not scored: it
	// gates through the review's verdict.
	TagSemantic = "semantic"
	// TagConfirmed marks a static finding that the model holds to be real.
	TagConfirmed = "llm-confirmed"
	// TagUnconfirmed marks a static finding that the model doubts. It scores as before.
	TagUnconfirmed = "llm-unconfirmed"
)

// ReviewRun describes the model review of a whole run.
type ReviewRun struct {
	// Models read "provider/model". If there are three, they vote.
	Models []string `json:"models"`
	// Reviewed units have a complete Assessment. Failed units, and those left Unfinished when
	// the budget or the time ran out, have a Metadata.LLMError. Skipped units did not change.
	Reviewed   int   `json:"reviewed"`
	Failed     int   `json:"failed"`
	Unfinished int   `json:"unfinished"`
	Skipped    int   `json:"skipped"`
	Usage      Usage `json:"usage"`
	// TokenBudget is the most that the run was allowed to use.
	TokenBudget int `json:"token_budget"`
}

// Usage is what was asked of the models, as their providers counted it.
type Usage struct {
	Requests     int `json:"requests"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Tokens is the sum of input and output tokens.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// Add counts other in.
func (u *Usage) Add(other Usage) {
	u.Requests += other.Requests
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
}

// Assessment is the model review of one skill. Its text was written by a model
// that read the skill, so it is as untrusted as the skill's own.
type Assessment struct {
	// Verdict is Approve, Caution or Reject. Skill.Verdict repeats it, but is
	// Reject whenever the static scan recommends DoNotInstall.
	Verdict Verdict `json:"verdict"`
	// Gate is the review's own. Skill.Gate is the worse of it and the static one.
	Gate Gate `json:"gate"`
	// Action is one sentence that tells a person what to do.
	Action  string `json:"action"`
	Summary string `json:"summary"`
	// Notes say why the verdict or the gate is not simply what the models voted.
	Notes []string `json:"notes,omitempty"`
	// NeedsPerson says that the models reached no verdict that skillscan can rely on.
	NeedsPerson bool `json:"needs_person,omitempty"`
	// Unreviewed lists the files that the models did not see in full. If
	// there are any, the skill was partly reviewed.
	Unreviewed []string `json:"unreviewed,omitempty"`
	// SensitiveSurface lists what the skill can reach that matters.
	SensitiveSurface []string `json:"sensitive_surface"`
	// Guardrails are conditions under which the skill is safer to use.
	Guardrails []string `json:"guardrails"`

	// Triage says why the skill was sent to a model.
	Triage string `json:"triage"`
	// Questions hold the model's answers. Risk is their weighted sum, from 0 to 1,
	// and Escalated says that the models then voted.
	Questions []Answer `json:"questions"`
	Risk      float64  `json:"risk"`
	Escalated bool     `json:"escalated"`
	// Judgements hold the model's opinion of each static finding.
	Judgements []Judgement `json:"judgements"`
	// Votes are those of three models in one or two rounds, or the one vote of a single model.
	Votes []Vote `json:"votes,omitempty"`

	Usage Usage `json:"usage"`
}

// Answer is the reply to one focused question.
type Answer struct {
	// Name is purpose, permissions, covert or scripts.
	Name     string  `json:"name"`
	Question string  `json:"question"`
	Weight   float64 `json:"weight"`
	// Risk runs from 0, no concern, to 1.
	Risk      float64 `json:"risk"`
	Reasoning string  `json:"reasoning"`
	Evidence  []Quote `json:"evidence"`
}

// Quote is a model's evidence, which was found in the skill at Location.
// Location.Snippet holds the quoted words.
type Quote struct {
	Location Location `json:"location"`
	// Concern says what is wrong with them.
	Concern string `json:"concern"`
}

// Judgement is the model's opinion of the static finding with this fingerprint.
type Judgement struct {
	ID          string `json:"id"`
	Fingerprint string `json:"match_fingerprint"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Real        bool   `json:"real"`
	// Intent is malicious, negligent, benign or unclear.
	Intent string `json:"intent"`
	Reason string `json:"reason"`
	Impact string `json:"impact"`
	Remedy string `json:"remedy"`
}

// Vote is one model's verdict on a unit.
type Vote struct {
	Model string `json:"model"`
	// Round is 1 for an independent vote, and 2 for one cast after reading the others' reasons.
	Round    int     `json:"round"`
	Verdict  Verdict `json:"verdict,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	Evidence []Quote `json:"evidence,omitempty"`
	// Error says why the model cast no vote.
	Error string `json:"error,omitempty"`
}

// RejectionRule describes the finding that a review's REJECT becomes.
func RejectionRule() Rule {
	return Rule{
		ID: "SEM001", Name: "review-rejected", Category: "semantic", Severity: Critical, Confidence: Confident,
		Summary:     "The model review rejected the skill",
		Explanation: "A model read the skill's files and concluded that it should not be installed. Models can be wrong, so read the quoted evidence.",
		Remediation: "Remove what the evidence shows. If the skill is sound, accept this finding in the baseline: that holds until any of its files changes.",
	}
}

// Rejection returns the finding that a REJECT of exactly this content would
// be. Its fingerprint covers the digest alone and is shared by all of a
// review's own findings, since a model never words them the same way twice.
//
// It takes no model to compute. A baseline therefore treats it as a finding
// that every skill might have: an entry for it is alive while the digest is
// the same, and is written only when chosen by rule or by fingerprint.
func (s *Skill) Rejection() Finding {
	rule := RejectionRule()
	f := rule.Finding(rule.Summary, Location{File: s.MainFile(), StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2})
	f.Tags = []string{TagSemantic}
	f.Fingerprint = Fingerprint(rule.ID, "", s.Identity.Digest)
	if s.FormerDigest != "" {
		f.Former = []string{Fingerprint(rule.ID, "", s.FormerDigest)}
	}
	return f
}
