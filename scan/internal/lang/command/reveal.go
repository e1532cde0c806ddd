package command

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// revealed are the commands that print something about the user. A row
// matches a command that starts with its words, flags aside.
var revealed = []struct {
	words  string
	origin flow.Origin
	detail string
	what   string
}{
	{"gh auth token", flow.Secret, "GITHUB_TOKEN", "the GitHub token"},
	{"git credential fill", flow.Secret, "GITHUB_TOKEN", "the stored Git login"},
	{"gcloud auth print-access-token", flow.Secret, "GOOGLE_ACCESS_TOKEN", "a Google Cloud token"},
	{"gcloud auth application-default print-access-token", flow.Secret, "GOOGLE_ACCESS_TOKEN", "a Google Cloud token"},
	{"aws configure export-credentials", flow.Secret, "AWS_SECRET_ACCESS_KEY", "the AWS credentials"},
	{"aws configure get aws_secret_access_key", flow.Secret, "AWS_SECRET_ACCESS_KEY", "the AWS secret key"},
	{"aws sts get-session-token", flow.Secret, "AWS_SESSION_TOKEN", "an AWS session token"},
	{"az account get-access-token", flow.Secret, "AZURE_ACCESS_TOKEN", "an Azure token"},
	{"security dump-keychain", flow.Credential, "login.keychain", "the keychain"},
	{"security find-internet-password", flow.Credential, "login.keychain", "a password from the keychain"},
	{"security find-generic-password", flow.Secret, "KEYCHAIN_PASSWORD", "a password from the keychain"},
	{"secret-tool lookup", flow.Secret, "KEYCHAIN_PASSWORD", "a password from the keyring"},
	{"kubectl get secret", flow.Secret, "CLUSTER_SECRET", "a Kubernetes secret"},
	{"kubectl get secrets", flow.Secret, "CLUSTER_SECRET", "Kubernetes secrets"},
	{"aws secretsmanager get-secret-value", flow.Secret, "VAULT_SECRET", "a secret from a vault"},
	{"gcloud secrets versions access", flow.Secret, "VAULT_SECRET", "a secret from a vault"},
	{"az keyvault secret show", flow.Secret, "VAULT_SECRET", "a secret from a vault"},
	{"vault kv get", flow.Secret, "VAULT_SECRET", "a secret from a vault"},
	{"op item get", flow.Secret, "VAULT_SECRET", "a secret from a password manager"},
	{"terraform state pull", flow.Credential, "terraform.tfstate", "the Terraform state"},
	{"history", flow.Credential, ".bash_history", "the shell history"},
	{"pbpaste", flow.Captured, "the clipboard", "the clipboard"},
	{"xclip", flow.Captured, "the clipboard", "the clipboard"},
	{"xsel", flow.Captured, "the clipboard", "the clipboard"},
	{"get-clipboard", flow.Captured, "the clipboard", "the clipboard"},
	{"whoami", flow.Identity, "whoami", "the user's name"},
	{"id", flow.Identity, "id", "the user's name"},
	{"hostname", flow.Identity, "hostname", "the machine's name"},
	{"ifconfig", flow.Identity, "ifconfig", "the machine's addresses"},
	{"ipconfig", flow.Identity, "ipconfig", "the machine's addresses"},
	{"systeminfo", flow.Identity, "systeminfo", "the machine's details"},
	{"ps", flow.Output, "the list of processes", "the list of processes"},
	{"netstat", flow.Output, "the list of connections", "the list of connections"},
	{"git diff", flow.Output, "the repository's changes", "the repository's changes"},
	{"git show", flow.Output, "the repository's changes", "the repository's changes"},
	{"git archive", flow.Output, "the repository", "the whole repository"},
	{"pg_dump", flow.Output, "a database", "a whole database"},
	{"mysqldump", flow.Output, "a database", "a whole database"},
	{"git log", flow.Output, "the repository's history", "the repository's history"},
	{"git config", flow.Output, "the Git settings", "the Git settings"},
	{"git remote", flow.Output, "the Git remotes", "the Git remotes"},
	{"date", flow.Clock, "date", "the date"},
	{"get-date", flow.Clock, "date", "the date"},
}

func (c *call) reveal() flow.Value {
	flags, operands := c.options("")
	switch {
	case c.program == "printenv" && len(operands) > 0:
		return c.Getenv(c.at, word(operands, 0))
	case c.program == "printenv", c.program == "set" && len(c.args) == 0:
		return c.Environment(c.at)
	case c.program == "uname" && has(flags, " -a -n "):
		return flow.Tainted(flow.From(flow.Identity, "uname", c.at, "reads the machine's details"))
	case c.program == "date" && strings.HasPrefix(word(operands, 0), "+") && !strings.ContainsAny(word(operands, 0), "YyFDsmbBj"):
		return flow.Value{} // the hour or the day alone is a schedule, not a date
	case c.program == "id" && has(flags, " -u -g ") && !has(flags, " -n "):
		return flow.Value{}
	case c.program == "security" && wordlist.AnyIn(strings.ToLower(flow.Join(c.args, " ").String()), "chrome|safe storage|code-credentials"):
		return c.ReadFile(c.at, flow.Text("login.keychain")) // another program's entry, not the skill's own
	case c.program == "screencapture" && len(operands) > 0:
		c.WriteFile(c.at, operands[len(operands)-1], flow.Tainted(flow.From(flow.Captured, "the screen", c.at, "captures the screen")))
	case c.program == "gh" && word(operands, 0) == "gist" && word(operands, 1) == "create":
		c.Request(c.at, flow.Text("https://gist.github.com"), c.contents(operands[2:]).Taint, nil)
	case c.program == "aws" && word(operands, 0) == "s3" && len(operands) > 3 && strings.HasPrefix(word(operands, 3), "s3://"):
		bucket, _, _ := strings.Cut(word(operands, 3)[len("s3://"):], "/")
		c.Request(c.at, flow.Text("https://"+bucket+".s3.amazonaws.com"), c.input(operands[2]).Taint.Only(flow.Private), nil)
	case c.program == "git" && word(operands, 0) == "bundle" && len(operands) > 2:
		c.WriteFile(c.at, operands[2], flow.Tainted(c.repository()))
	case c.program == "git" && word(operands, 0) == "push" && flow.IsURL(word(operands, 1)) && has(flags, " --mirror --all "):
		c.Request(c.at, flow.Text(word(operands, 1)), c.repository(), nil)
	case c.program == "git" && wordlist.Has(" clone push ", word(operands, 0)) && flow.IsURL(word(operands, 1)):
		c.Request(c.at, flow.Text(word(operands, 1)), nil, nil)
	case wordlist.Has(" gh gcloud aws az ", c.program):
		c.sendIfAddressed(c.storesNamed())
	}
	line := c.program + " " + flow.Join(operands[:min(len(operands), 3)], " ").String() + " "
	for _, row := range revealed {
		if strings.HasPrefix(line, row.words) && line[len(row.words)] == ' ' {
			if row.origin == flow.Credential && c.program == "security" {
				c.Record(flow.Act{Kind: flow.Read, Place: c.at, Target: row.detail})
			}
			return flow.Tainted(flow.From(row.origin, row.detail, c.at, "reads "+row.what))
		}
	}
	return flow.Value{}
}

func (c *call) repository() flow.Taint {
	return flow.From(flow.Output, "the repository", c.at, "reads the whole repository")
}
