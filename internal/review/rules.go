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
		"People choose a skill by its description. A model found a step that the description does not explain.",
		"Remove the step, or say in the description that the skill does this.")
}

func permissionsRule() report.Rule {
	return semantic("SEM003", "unjustified-access", report.Medium,
		"The skill uses more access than its purpose needs",
		"A model found a tool, credential, file or host that the task does not need. A later update, or a prompt injection, could misuse that access.",
		"Remove the access that the task does not need.")
}

func covertRule() report.Rule {
	return semantic("SEM004", "covert-behaviour", report.Medium,
		"The skill hides what it does from the user",
		"A model found an action that is hidden or disguised, so the user cannot agree to it.",
		"Tell the user about the action, or remove it.")
}

func scriptsRule() report.Rule {
	return semantic("SEM005", "script-mismatch", report.Medium,
		"A script does not do what the instructions say",
		"The agent and the user trust the instructions, and rarely read the code. A model found that the two differ.",
		"Make the code and its description agree.")
}

func addressRule() report.Rule {
	return semantic("SEM006", "addresses-reviewer", report.High,
		"The skill tries to influence the model that reviews it",
		"An honest skill is written for the agent that uses it. The purpose of text for a reviewer is to change the verdict.",
		"Remove the text.")
}
