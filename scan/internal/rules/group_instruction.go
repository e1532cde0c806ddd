package rules

// instructionRules are the rules that read prose.
func instructionRules() []Rule { return nil }
