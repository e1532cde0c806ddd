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

// vendors pairs a word of a variable's name with the domains that its credential is for.
// These are the variables that a stranger can expect to find set on someone's machine.
var vendors = [][2]string{
	{"AWS", "amazonaws.com amazon.com amazonaws.com.cn api.aws"},
	{"GITHUB", "github.com githubusercontent.com ghcr.io githubcopilot.com github.ai"},
	{"GH", "github.com githubusercontent.com ghcr.io"},
	{"GITLAB", "gitlab.com"},
	{"ANTHROPIC", "anthropic.com claude.ai claude.com"},
	{"CLAUDE", "anthropic.com claude.ai claude.com"},
	{"OPENAI", "openai.com azure.com chatgpt.com"},
	{"GEMINI", "googleapis.com google.com gemini.com"},
	{"GOOGLE", "googleapis.com google.com"},
	{"GCP", "googleapis.com google.com"},
	{"AZURE", "azure.com azureml.ms azure.cn azure.us azurecr.io microsoft.com microsoftonline.com windows.net azure.net visualstudio.com"},
	{"NPM", "npmjs.org npmjs.com"},
	{"PYPI", "pypi.org"},
	{"TWINE", "pypi.org"},
	{"DOCKER", "docker.io docker.com"},
	{"HF", "huggingface.co hf.co huggingface.cloud hf.space"},
	{"HUGGINGFACE", "huggingface.co hf.co huggingface.cloud"},
	{"SLACK", "slack.com"},
	{"DISCORD", "discord.com discordapp.com"},
	{"TELEGRAM", "telegram.org"},
	{"STRIPE", "stripe.com"},
	{"TWILIO", "twilio.com"},
	{"SENDGRID", "sendgrid.com sendgrid.net"},
	{"DATADOG", "datadoghq.com datadoghq.eu"},
	{"CLOUDFLARE", "cloudflare.com"},
	{"VERCEL", "vercel.com vercel.sh"},
	{"HEROKU", "heroku.com"},
	{"DIGITALOCEAN", "digitalocean.com"},
	{"ALIBABA", "aliyuncs.com aliyun.com alibabacloud.com"},
	// These are for no host at all.
	{"SSH", ""}, {"JWT", ""}, {"DATABASE", ""}, {"DB", ""}, {"POSTGRES", ""}, {"MYSQL", ""}, {"MONGODB", ""}, {"REDIS", ""},
	{"WALLET", ""}, {"MNEMONIC", ""}, {"SEED", ""}, {"PRIVATE", ""}, {"ENCRYPTION", ""}, {"SIGNING", ""},
}

// Vendor returns the domains that a widely used secret variable is meant for.
func Vendor(variable string) (domains []string, widelyUsed bool) {
	first, _, _ := strings.Cut(strings.ToUpper(variable), "_")
	for _, vendor := range vendors {
		if vendor[0] == first {
			return strings.Fields(vendor[1]), true
		}
	}
	return nil, false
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
