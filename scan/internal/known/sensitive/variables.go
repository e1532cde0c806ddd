package sensitive

import (
	"slices"
	"strings"
)

// IsSecret reports whether an environment variable's name says that it holds a credential.
func IsSecret(variable string) bool {
	words := strings.Split(strings.ToUpper(variable), "_")
	switch words[len(words)-1] {
	case "KEY":
		return len(words) > 1 && !slices.ContainsFunc(words, namesNoSecret)
	case "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "PAT", "APIKEY", "CREDENTIALS", "MNEMONIC", "PASSPHRASE", "COOKIE", "SECRETKEY":
		return !slices.ContainsFunc(words, namesNoSecret)
	}
	return slices.Contains([]string{"AWS_ACCESS_KEY_ID", "DATABASE_URL", "SEED_PHRASE", "MONGODB_URI"}, variable)
}

func namesNoSecret(word string) bool {
	switch word {
	case "PUBLIC", "PUBLISHABLE", "PAGE", "NEXT", "CACHE", "PROJECT", "ISSUE", "SORT", "PARTITION", "OBJECT", "IDEMPOTENCY", "TAG", "CSRF":
		return true
	}
	return false
}

// IsCircumstance reports whether a variable tells who, or on what machine, the code is running.
func IsCircumstance(variable string) bool {
	switch variable {
	case "USER", "USERNAME", "LOGNAME", "HOSTNAME", "COMPUTERNAME", "USERDOMAIN", "USERDNSDOMAIN":
		return true
	}
	return false
}

// IsCI reports whether a variable tells that the code is running in CI.
func IsCI(variable string) bool {
	switch variable {
	case "CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "CIRCLECI", "TRAVIS", "BUILDKITE", "TF_BUILD":
		return true
	}
	return false
}
