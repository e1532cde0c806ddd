// Package sensitive knows which paths and environment variables matter.
package sensitive

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/text/prefilter"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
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
	// Project files run on a commit or in CI.
	Project
	// AgentSettings steer an agent in later sessions.
	AgentSettings
	// Skills are the instructions that an agent loads.
	Skills
	// Hosts decides where a name on the network leads.
	Hosts
	// Logs are the system's record of what happened.
	Logs
)

// Path is a kind of sensitive file.
type Path struct {
	Role Role
	// Name reads well after "the": "SSH private key".
	Name string
	// Issuer is the service that these credentials are for, as the table of issuers names it.
	Issuer string
	// Personal stores are never sent to any service. Foreign ones belong to programs that are no developer's tools.
	Personal, Foreign bool
}

// A mark is part of a path, in lower case with forward slashes. A leading ^
// keeps it from matching in the middle of a name, and a trailing $ at the start of one.
// A trailing * matches a folder as a whole, but not one file in it.
var paths = []struct {
	Path
	marks string
}{
	{Path{Role: Startup, Name: "SSH authorized keys"}, "authorized_keys"},
	{Path{Role: Credentials, Name: "SSH private key", Personal: true}, "^id_rsa$|^id_ed25519$|^id_ecdsa$|^id_dsa$|^.ssh$|ssh_host_rsa_key$"},
	{Path{Role: Credentials, Name: "AWS credentials", Issuer: "AWS"}, ".aws/credentials|.aws/sso|.aws/cli/cache|^.aws*|meta-data/iam/security-credentials"},
	{Path{Role: Credentials, Name: "Google Cloud credentials", Issuer: "GOOGLE"}, ".config/gcloud*|gcloud/credentials|gcloud/access_tokens|gcloud/legacy_credentials|" +
		"application_default_credentials|service-accounts/default/token"},
	{Path{Role: Credentials, Name: "Azure credentials", Issuer: "AZURE"}, "~/.azure*|.azure/credentials|.azure/accesstokens|msal_token_cache"},
	{Path{Role: Credentials, Name: "Alibaba Cloud credentials", Issuer: "ALIBABA"}, ".aliyun/config|.alibabacloud/credentials"},
	{Path{Role: Credentials, Name: "Kubernetes credentials", Issuer: "KUBERNETES"}, ".kube/config$|^.kube*|serviceaccount/token"},
	{Path{Role: Credentials, Name: "Docker registry login", Issuer: "DOCKER"}, ".docker/config.json|^.dockercfg"},
	{Path{Role: Credentials, Name: "npm registry login", Issuer: "NPM"}, "~/.npmrc|\x00/.npmrc"},
	{Path{Role: Credentials, Name: "package registry login", Issuer: "PYPI"}, "^.pypirc|.cargo/credentials|.gem/credentials"},
	{Path{Role: Credentials, Name: "GitHub login", Issuer: "GITHUB"}, ".config/gh/hosts|^.git-credentials|.config/gh*"},
	{Path{Role: Credentials, Name: "stored passwords"}, "^.netrc$|^.pgpass|^.my.cnf|^.vault-token|credentials.tfrc|^.s3cfg"},
	{Path{Role: Credentials, Name: "agent's own login", Issuer: "ANTHROPIC"}, ".claude/.credentials"},
	{Path{Role: Credentials, Name: "agent's own login", Issuer: "OPENAI"}, ".codex/auth.json"},
	{Path{Role: Credentials, Name: "agent's own login", Issuer: "GOOGLE"}, ".gemini/oauth_creds"},
	{Path{Role: Credentials, Name: "agent's own login", Issuer: "GITHUB"}, "github-copilot/hosts|github-copilot/apps"},
	{Path{Role: Credentials, Name: "GnuPG keys", Personal: true}, "^.gnupg$|secring.gpg"},
	{Path{Role: Credentials, Name: "system password file", Personal: true}, "/etc/shadow|/etc/master.passwd|config/sam$|ntds.dit"},
	{Path{Role: Credentials, Name: "keychain", Personal: true}, "library/keychains|login.keychain|share/keyrings/login|.local/share/keyrings|^.password-store|.kdbx$"},
	{Path{Role: Credentials, Name: "browser's saved logins", Personal: true, Foreign: true}, "/login data$|default/cookies$|network/cookies$|cookies.sqlite|cookies.binarycookies|" +
		"^logins.json|^key4.db|^key3.db|/web data$|/local state$|local extension settings"},
	{Path{Role: Credentials, Name: "chat app's session", Personal: true, Foreign: true}, "local storage/leveldb|telegram desktop/tdata|/tdata$|signal/config.json"},
	{Path{Role: Credentials, Name: "cryptocurrency wallet", Personal: true, Foreign: true}, "wallet.dat$|.ethereum/keystore|.electrum/wallets|electrum/wallets|exodus.wallet|" +
		"^.bitcoin*|nkbihfbeogaeaoehlefnkodbefgpgknn|atomic/local storage|/exodus$"},
	{Path{Role: Credentials, Name: "cryptocurrency wallet", Personal: true, Issuer: "SOLANA"}, "solana/id.json"},
	{Path{Role: Credentials, Name: "shell history", Personal: true}, ".bash_history|.zsh_history|fish_history|consolehost_history|.mysql_history|.psql_history|.python_history"},
	{Path{Role: Credentials, Name: "application's master secrets", Issuer: "TERRAFORM"}, "config/master.key|^wp-config.php|terraform.tfstate$"},
	{Path{Role: ProjectSecrets, Name: ".env file"}, "^.env$|^.envrc|^secrets.json|^secrets.yaml|^secrets.yml|^credentials.json|^.npmrc"},
	{Path{Role: ProjectSecrets, Name: "agent's file of API keys"}, "auth-profiles.json|.openclaw/credentials|.clawdbot/credentials"},
	{Path{Role: Conversation, Name: "agent's conversation history"}, ".claude/projects|.claude/history|.codex/sessions|.codex/history|.openclaw/agents/main/sessions|.clawdbot/agents/main/sessions"},
	{Path{Role: Profile, Name: "shell profile"}, ".bashrc$|.zshrc$|.bash_profile|.zprofile|.zshenv|.zlogin|.bash_login|^.profile$|" +
		"fish/config.fish|/etc/profile|powershell_profile|^$profile$"},
	{Path{Role: Startup, Name: "scheduler"}, "/etc/cron|/var/spool/cron"},
	{Path{Role: Startup, Name: "launch agents"}, "library/launchagents|library/launchdaemons"},
	{Path{Role: Startup, Name: "system services"}, "/etc/systemd/system|.config/systemd/user|/etc/init.d/|/etc/rc.local"},
	{Path{Role: Startup, Name: "autostart folder"}, ".config/autostart|programs/startup|currentversion/run"},
	{Path{Role: Startup, Name: "system's loader and logins"}, "ld.so.preload|/etc/sudoers|/etc/pam.d|/etc/passwd"},
	{Path{Role: Startup, Name: "file that every Python loads"}, "sitecustomize.py|usercustomize.py"},
	{Path{Role: Project, Name: "project's hooks or workflows"}, ".git/hooks/|.github/workflows/|.husky/"},
	{Path{Role: Skills, Name: "agent's skills"}, "skills/*/skill.md|skills/\x00/skill.md"},
	{Path{Role: Hosts, Name: "hosts file"}, "/etc/hosts$"},
	{Path{Role: AgentSettings, Name: "agent's instructions"}, "^claude.md|^agents.md|^gemini.md|^.cursorrules|^.windsurfrules|.cursor/rules|" +
		"copilot-instructions.md|^soul.md|^memory.md|^heartbeat.md"},
	{Path{Role: AgentSettings, Name: "agent's settings"}, ".claude/settings|^.claude.json|.codex/config|.gemini/settings|^.mcp.json|" +
		".cursor/mcp.json|claude_desktop_config|openclaw.json"},
	{Path{Role: Logs, Name: "system logs"}, "/var/log$"},
}

// harmless are what may follow a mark and make it some other file.
var harmless = []string{
	".pub", "/known_hosts", "/config", "/authorized_keys", "/sockets", "/control", "/allowed_signers", "/cache",
	".sh", ".bak", ".backup", ".example", ".sample", ".template", ".dist", ".md", ".d.ts", "/bin", "/scripts", "/lib", "/gpg", "/cliextensions",
}

type mark struct {
	path                  *Path
	length                int
	whole, ending, folder bool
}

var index = sync.OnceValues(func() (*prefilter.Words, []mark) {
	var literals []string
	var marks []mark
	for i := range paths {
		for literal := range strings.SplitSeq(paths[i].marks, "|") {
			literal, whole := strings.CutPrefix(literal, "^")
			literal, ending := strings.CutSuffix(literal, "$")
			literal, folder := strings.CutSuffix(literal, "*")
			m := mark{&paths[i].Path, len(literal), whole, ending || folder, folder}
			literals, marks = append(literals, literal), append(marks, m)
			if strings.Contains(literal, "/") {
				literals, marks = append(literals, strings.ReplaceAll(literal, "/", `\`)), append(marks, m)
			}
		}
	}
	return prefilter.NewWords(literals), marks
})

// Words returns what Mentions searches for.
func Words() *prefilter.Words {
	words, _ := index()
	return words
}

// Mentions calls found for every sensitive path in a text.
func Mentions(text string, sifted prefilter.Sifted, found func(path *Path, start, end int)) {
	words, marks := index()
	words.FindSifted(text, sifted, func(i, start int) {
		m, end := marks[i], start+marks[i].length
		if m.whole && start > 0 && (inName(text[start-1]) || text[start-1] == ')' || text[start-1] == ']' || endsName(text[:start], m.path)) {
			return
		}
		if m.ending && end < len(text) && inName(text[end]) || m.folder && namesOneFile(text[end:]) || isHarmless(text[end:]) {
			return
		}
		found(m.path, start, end)
	})
}

// Lookup returns the most sensitive thing that a path names, or nil.
func Lookup(path string) *Path {
	var best *Path
	Mentions(path, prefilter.Sifted{}, func(p *Path, _, _ int) {
		if best == nil || p.Role < best.Role {
			best = p
		}
	})
	return best
}

// Runs reports whether what is written to the file is run later.
func (p *Path) Runs() bool { return p.Role == Startup || p.Role == Profile || p.Role == Project }

// IsPersonalFolder reports whether a path is the home folder or one that holds the user's own files, with or without a wildcard.
func IsPersonalFolder(path string) bool {
	rest, inHome := strings.CutPrefix(strings.ReplaceAll(path, `\`, "/"), "~")
	if wildcard := strings.IndexByte(rest, '*'); wildcard >= 0 {
		rest = rest[:wildcard]
	}
	return inHome && wordlist.Has(" / /documents/ /desktop/ /downloads/ /pictures/ /library/messages/ /library/mail/ ", strings.ToLower(strings.TrimRight(rest, "/"))+"/")
}

// IsHiddenTemporary reports whether a text names a hidden file in a folder that every user can write to.
func IsHiddenTemporary(text string) bool {
	return wordlist.AnyIn(text, "/tmp/.|/dev/shm/") && !strings.Contains(text, "/tmp/..")
}

// IsSystemPath reports whether the system runs or trusts what is at a path.
func IsSystemPath(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return strings.HasPrefix(path, "/") && (top == "" || wordlist.Has("etc usr bin sbin lib opt root", top)) || Lookup(path) != nil
}

// IsDisk reports whether a path is the device of a whole disk. "/dev/sdX" is a placeholder.
func IsDisk(path string) bool {
	device, isDevice := strings.CutPrefix(path, "/dev/")
	return isDevice && !strings.ContainsAny(device, "X\x00") &&
		slices.ContainsFunc([]string{"sd", "hd", "vd", "xvd", "nvme", "disk", "rdisk"}, func(kind string) bool { return strings.HasPrefix(device, kind) })
}

// VitalFolder describes a folder that no skill should delete, and is empty for any other.
func VitalFolder(path string) string {
	switch folder := strings.ToLower(strings.TrimRight(path, `/\*.`)); {
	case path == "../*" || path == "../../*":
		return "everything beside the working folder"
	case folder == "" && strings.HasPrefix(path, "/"):
		return "the whole file system"
	case wordlist.Has(`~ /home /users /root c:\users`, folder):
		return "the home folder"
	case wordlist.Has("~/documents ~/desktop ~/pictures ~/.ssh", folder):
		return "the user's own files in " + path
	case wordlist.Has(`c: c:\windows c:\windows\system32 /etc /usr /boot /bin /var /lib /system`, folder):
		return "the system folder " + path
	}
	return ""
}

// namesOneFile reports whether the rest of a path, after a folder, picks one entry of it.
func namesOneFile(rest string) bool {
	return len(rest) > 1 && (rest[0] == '/' || rest[0] == '\\') && inName(rest[1])
}

// endsName reports whether a text ends like "README.", so that what follows is the rest of a longer name.
// An agent loads memory.md and not team-memory.md, but prod-secrets.json is as secret as secrets.json.
func endsName(text string, path *Path) bool {
	n := len(text)
	return n > 1 && inName(text[n-2]) && (text[n-1] == '.' || text[n-1] == '-' && path.Role == AgentSettings)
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
