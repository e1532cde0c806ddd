package rules

// contentRules are the rules that read how files are packed and encoded.
func contentRules() []Rule { return nil }
