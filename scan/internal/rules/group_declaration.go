package rules

// declarationRules are the rules that read manifests, links and secrets.
func declarationRules() []Rule { return nil }

// declaredCapabilities are the tool grants, autoruns, servers and packages in the skill's manifests.
func (p *pass) declaredCapabilities() []capability { return nil }
