package rules

// behaviourRules are the rules that read what code does.
func behaviourRules() []Rule { return nil }
