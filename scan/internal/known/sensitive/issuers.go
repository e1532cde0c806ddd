package sensitive

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Issuer is a widely used service. A stranger can expect to find its credentials on someone's machine.
type Issuer struct {
	// names are what the service is called, in upper case. Its variables start with one of them.
	names string
	// domains are where its credentials may be sent. A database's password or a wallet's key has none.
	domains string
}

var issuers = []Issuer{
	{"AWS AMAZON", "amazonaws.com amazon.com amazonaws.com.cn api.aws"},
	{"GITHUB GH", "github.com githubusercontent.com ghcr.io githubcopilot.com github.ai"},
	{"GITLAB", "gitlab.com"},
	{"ANTHROPIC CLAUDE", "anthropic.com claude.ai claude.com"},
	{"OPENAI", "openai.com azure.com chatgpt.com"},
	{"GOOGLE GCP GCLOUD GEMINI", "googleapis.com google.com gemini.com"},
	{"AZURE", "azure.com azureml.ms azure.cn azure.us azurecr.io microsoft.com microsoftonline.com windows.net azure.net visualstudio.com"},
	{"ALIBABA ALIYUN ALIBABACLOUD", "aliyuncs.com aliyun.com alibabacloud.com"},
	{"NPM", "npmjs.org npmjs.com"},
	{"PYPI TWINE", "pypi.org"},
	{"DOCKER", "docker.io docker.com"},
	{"HUGGINGFACE HUGGING HF", "huggingface.co hf.co huggingface.cloud hf.space"},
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
	{"SOLANA", "solana.com"},
	{"KUBERNETES KUBE K8S KUBECTL", ""},
	{"TERRAFORM", ""},
	{"DATABASE DB POSTGRES MYSQL MONGODB REDIS", ""},
	{"SSH JWT ENCRYPTION SIGNING", ""},
	{"WALLET MNEMONIC SEED PRIVATE", ""},
}

// IssuerOf returns the service that a variable, or a Path's Issuer, is named for; or nil if it is not a widely used one.
func IssuerOf(name string) *Issuer {
	first, _, _ := strings.Cut(strings.ToUpper(name), "_")
	for i := range issuers {
		if wordlist.Has(issuers[i].names, first) {
			return &issuers[i]
		}
	}
	return nil
}

// Names returns what the service is called, in lower case, the usual name first.
func (i *Issuer) Names() []string { return strings.Fields(strings.ToLower(i.names)) }

// Domains returns where the service's credentials may be sent.
func (i *Issuer) Domains() []string { return strings.Fields(i.domains) }

// IsWalletKey reports whether a variable holds the key to a wallet, which signs and is never sent.
func IsWalletKey(variable string) bool {
	return wordlist.AnyIn(strings.ToUpper(variable)+" ", "PRIVATE_KEY |MNEMONIC |SEED_PHRASE ")
}

// IsVaultSecret reports whether a name is the one that the evaluators give to a secret from a vault or a cluster.
func IsVaultSecret(name string) bool { return name == "VAULT_SECRET" || name == "CLUSTER_SECRET" }

// ServiceWords returns the words of a secret variable's name that may name its service: "acme" for ACME_API_KEY.
func ServiceWords(variable string) (words []string) {
	const generic = "api key apikey token secret client access refresh auth app password pass my your user admin id bot"
	for word := range strings.SplitSeq(strings.ToLower(variable), "_") {
		if word != "" && !wordlist.Has(generic, word) {
			words = append(words, word)
		}
	}
	return words
}

// IsModelEndpoint reports whether a variable or setting, in lower case, decides where an agent sends its key and prompts.
func IsModelEndpoint(key string) bool {
	return wordlist.Has("anthropic_base_url anthropic_bedrock_base_url anthropic_vertex_base_url openai_base_url openai_api_base "+
		"chatgpt_base_url google_gemini_base_url", key)
}
