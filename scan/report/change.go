package report

// Changes describes a run's comparison with a base commit.
type Changes struct {
	Base string `json:"base"`
}

// SkillChange describes how one skill differs from its version in the base commit.
type SkillChange struct {
	// BaseScore is the score of the base version.
	BaseScore int `json:"base_score"`
}
