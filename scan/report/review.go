package report

// ReviewRun describes the model review of a whole run.
type ReviewRun struct {
	Models []string `json:"models"`
}

// Assessment is the model review of one skill.
type Assessment struct {
	Verdict Verdict `json:"verdict"`
}
