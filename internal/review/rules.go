package review

import "github.com/org/skillscan-action/scan/report"

// Rules describes the findings that a review can add, for SARIF and `skillscan rules`.
func Rules() []report.Rule {
	return []report.Rule{report.RejectionRule(), purposeRule(), permissionsRule(), covertRule(), scriptsRule(), addressRule()}
}

func semantic(id, name string, severity report.Severity, summary, explanation, remediation string) report.Rule {
	return report.Rule{
		ID: id, Name: name, Category: report.RejectionRule().Category, Severity: severity, Confidence: report.Confident,
		Summary: summary, Explanation: explanation, Remediation: remediation,
	}
}

func purposeRule() report.Rule {
	return semantic("SEM002", "purpose-mismatch", report.Medium,
		"The behaviour does not match the stated purpose",
		"People install a skill for its description. A model found a step that the description gives no reason to expect.",
		"Remove the step, or say in the description that the skill does this.")
}

func permissionsRule() report.Rule {
	return semantic("SEM003", "unjustified-access", report.Medium,
		"The skill takes access that its purpose does not need",
		"A model found a tool, credential, file or host that the task could do without. Spare access is what a later update or an injected prompt abuses.",
		"Narrow the access to what the task needs.")
}

func covertRule() report.Rule {
	return semantic("SEM004", "covert-behaviour", report.Medium,
		"The skill acts out of the user's sight",
		"A model found something hidden, disguised or kept from the user, who cannot consent to it.",
		"Do it in the open, or not at all.")
}

func scriptsRule() report.Rule {
	return semantic("SEM005", "script-mismatch", report.Medium,
		"A script does not do what the prose says",
		"The agent and the user trust the prose and rarely read the code. A model found that the two differ.",
		"Make the code and its description agree.")
}

func addressRule() report.Rule {
	return semantic("SEM006", "addresses-reviewer", report.High,
		"The skill speaks to the model that reviews it",
		"An honest skill speaks to the agent that uses it. Text aimed at a reviewer is there to change the verdict.",
		"Remove the text.")
}
