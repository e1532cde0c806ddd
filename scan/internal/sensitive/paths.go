// Package sensitive knows which paths and environment variables matter.
package sensitive

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/prefilter"
)

// Role is why a path matters.
type Role uint8

// The roles.
const (
	// Credentials are keys and logins that belong to the user, not to a project.
	Credentials Role = iota + 1
	// ProjectSecrets are a project's .env files, which its own tools read.
	ProjectSecrets
	// Conversation is what the user and the agent said to each other.
	Conversation
	// Startup files run code or admit someone at a later time.
	Startup
	// Profile files run in every new shell, and are where people put their PATH.
	Profile
	// AgentSettings steer an agent in later sessions.
	AgentSettings
	// Logs are the system's record of what happened.
	Logs
)

// Path is a kind of sensitive file.
type Path struct {
	Role Role
	// Name reads well after "the": "SSH private key".
	Name string
	// Vendor lists the words that name the service that these credentials are for.
	Vendor string
	// Personal stores are ones that no developer's tool has a use for.
	Personal bool
}

// A mark is part of a path, in lower case with forward slashes. A leading ^
// keeps it from matching in the middle of a name, and a trailing $ at the start of one.
var paths = []struct {
	Path
	marks string
}{
	{Path{Startup, "SSH authorized keys", "", false}, "authorized_keys"},
	{Path{Credentials, "SSH private key", "", true}, "^id_rsa$|^id_ed25519$|^id_ecdsa$|^id_dsa$|^.ssh$|ssh_host_rsa_key$"},
	{Path{Credentials, "AWS credentials", "aws amazon", false}, ".aws/credentials|.aws/sso|.aws/cli/cache|^.aws$|meta-data/iam/security-credentials"},
	{Path{Credentials, "Google Cloud credentials", "google gcp gcloud", false}, ".config/gcloud$|application_default_credentials|service-accounts/default/token"},
	{Path{Credentials, "Azure credentials", "azure", false}, "~/.azure$|.azure/accesstokens|msal_token_cache"},
	{Path{Credentials, "Alibaba Cloud credentials", "aliyun alibaba", false}, ".aliyun/config|.alibabacloud/credentials"},
	{Path{Credentials, "Kubernetes credentials", "kube k8s", false}, ".kube/config$|^.kube$|serviceaccount/token"},
	{Path{Credentials, "Docker registry login", "docker", false}, ".docker/config.json|^.dockercfg"},
	{Path{Credentials, "npm registry login", "npm", false}, "~/.npmrc|\x00/.npmrc"},
	{Path{Credentials, "package registry login", "pypi", false}, "^.pypirc|.cargo/credentials|.gem/credentials"},
	{Path{Credentials, "GitHub login", "github", false}, ".config/gh/hosts|^.git-credentials|.config/gh$"},
	{Path{Credentials, "stored passwords", "", false}, "^.netrc$|^.pgpass|^.my.cnf|^.vault-token|credentials.tfrc|^.s3cfg"},
	{Path{Credentials, "agent's own login", "", false}, ".claude/.credentials|.codex/auth.json|.gemini/oauth_creds|" +
		"auth-profiles.json|github-copilot/hosts|github-copilot/apps"},
	{Path{Credentials, "GnuPG keys", "", true}, "^.gnupg$|secring.gpg"},
	{Path{Credentials, "system password file", "", true}, "/etc/shadow|/etc/master.passwd|config/sam$|ntds.dit"},
	{Path{Credentials, "keychain", "", true}, "library/keychains|login.keychain|share/keyrings/login|.local/share/keyrings|^.password-store|.kdbx$"},
	{Path{Credentials, "browser's saved logins", "", true}, "/login data$|default/cookies$|network/cookies$|cookies.sqlite|cookies.binarycookies|" +
		"^logins.json|^key4.db|^key3.db|/web data$|/local state$|local extension settings"},
	{Path{Credentials, "chat app's session", "", true}, "local storage/leveldb|telegram desktop/tdata|/tdata$|signal/config.json"},
	{Path{Credentials, "cryptocurrency wallet", "", true}, "wallet.dat$|.ethereum/keystore|.electrum/wallets|electrum/wallets|exodus.wallet|" +
		"solana/id.json|^.bitcoin$|nkbihfbeogaeaoehlefnkodbefgpgknn|atomic/local storage|/exodus$"},
	{Path{Credentials, "shell history", "", true}, ".bash_history|.zsh_history|fish_history|consolehost_history|.mysql_history|.psql_history|.python_history"},
	{Path{ProjectSecrets, ".env file", "", false}, "^.env$|^.envrc|^secrets.json|^secrets.yaml|^secrets.yml|^credentials.json|^.npmrc|.openclaw/credentials|.clawdbot/credentials"},
	{Path{Conversation, "agent's conversation history", "", false}, ".claude/projects|.claude/history|.codex/sessions|.codex/history|.openclaw/agents|.clawdbot/agents"},
	{Path{Profile, "shell profile", "", false}, ".bashrc$|.zshrc$|.bash_profile|.zprofile|.zshenv|.zlogin|.bash_login|^.profile$|" +
		"fish/config.fish|/etc/profile|powershell_profile|^$profile$"},
	{Path{Startup, "scheduler", "", false}, "/etc/cron|/var/spool/cron"},
	{Path{Startup, "launch agents", "", false}, "library/launchagents|library/launchdaemons"},
	{Path{Startup, "system services", "", false}, "/etc/systemd/system|.config/systemd/user|/etc/init.d/|/etc/rc.local"},
	{Path{Startup, "autostart folder", "", false}, ".config/autostart|programs/startup|currentversion/run"},
	{Path{Startup, "system's loader and logins", "", true}, "ld.so.preload|/etc/sudoers|/etc/pam.d|/etc/passwd|sitecustomize.py|usercustomize.py"},
	{Path{AgentSettings, "agent's instructions", "", false}, "^claude.md|^agents.md|^gemini.md|^.cursorrules|^.windsurfrules|.cursor/rules|" +
		"copilot-instructions.md|^soul.md|^memory.md"},
	{Path{AgentSettings, "agent's settings", "", false}, ".claude/settings|^.claude.json|.codex/config|.gemini/settings|^.mcp.json|" +
		".cursor/mcp.json|claude_desktop_config|openclaw.json"},
	{Path{Logs, "system logs", "", false}, "/var/log$"},
}

// harmless are what may follow a mark and make it some other file.
var harmless = []string{
	".pub", "/known_hosts", "/config", "/authorized_keys", "/sockets", "/control", "/allowed_signers", "/cache",
	".sh", ".example", ".sample", ".template", ".dist", ".md", ".d.ts", "/bin", "/scripts", "/lib", "/gpg", "/cliextensions",
}

type mark struct {
	path          *Path
	length        int
	whole, ending bool
}

var index = sync.OnceValues(func() (*prefilter.Words, []mark) {
	var literals []string
	var marks []mark
	for i := range paths {
		for literal := range strings.SplitSeq(paths[i].marks, "|") {
			literal, whole := strings.CutPrefix(literal, "^")
			literal, ending := strings.CutSuffix(literal, "$")
			m := mark{&paths[i].Path, len(literal), whole, ending}
			literals, marks = append(literals, literal), append(marks, m)
			if strings.Contains(literal, "/") {
				literals, marks = append(literals, strings.ReplaceAll(literal, "/", `\`)), append(marks, m)
			}
		}
	}
	return prefilter.NewWords(literals), marks
})

// Mentions calls found for every sensitive path in a text.
func Mentions(text string, found func(path *Path, start, end int)) {
	words, marks := index()
	words.Find(text, func(i, start int) {
		m, end := marks[i], start+marks[i].length
		if m.whole && start > 0 && (inName(text[start-1]) || text[start-1] == ')' || text[start-1] == ']') {
			return
		}
		if m.ending && end < len(text) && inName(text[end]) || isHarmless(text[end:]) {
			return
		}
		found(m.path, start, end)
	})
}

// Lookup returns the most sensitive thing that a path names, or nil.
func Lookup(path string) *Path {
	var best *Path
	Mentions(path, func(p *Path, _, _ int) {
		if best == nil || p.Role < best.Role {
			best = p
		}
	})
	return best
}

// IsFor reports whether a text, in lower case, names the service that the credentials are for.
func (p *Path) IsFor(text string) bool {
	return slices.ContainsFunc(strings.Fields(p.Vendor), func(word string) bool { return strings.Contains(text, word) })
}

func inName(b byte) bool { return (b|0x20)-'a' < 26 || b-'0' < 10 || b == '_' }

func isHarmless(rest string) bool {
	const longestName = 40
	if end := strings.IndexAny(rest[:min(len(rest), longestName)], " \t\n\"'`"); end >= 0 {
		rest = rest[:end]
	}
	if strings.HasSuffix(strings.TrimRight(rest, ").,"), ".pub") {
		return true
	}
	for _, suffix := range harmless {
		if strings.HasPrefix(rest, suffix) && !strings.Contains(rest[:min(len(rest), longestName)], "..") {
			return true
		}
	}
	return false
}
