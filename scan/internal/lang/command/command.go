// Package command knows what programs do with their arguments and input,
// whichever language starts them.
package command

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// call is one start of a program.
type call struct {
	*flow.Machine
	at source.Place
	// path is the program as it was written. Program is in lower case, with no folder, version or ".exe".
	path, program string
	args          []flow.Value
	stdin         flow.Value
}

// Run evaluates a command and returns what it prints.
func Run(m *flow.Machine, at source.Place, argv []flow.Value, stdin flow.Value) flow.Value {
	if len(argv) == 0 {
		return flow.Value{}
	}
	path := argv[0].String()
	c := &call{m, at, path, Program(path), argv[1:], stdin}
	if strings.Trim(path, flow.Unknown) == "" {
		if argv[0].Taint.Has(flow.Fetched | flow.Received | flow.Request | flow.Decoded | flow.ModelOutput) {
			m.Record(flow.Act{Kind: flow.Run, Place: at, Target: "a command", Data: argv[0].Taint})
		}
		return c.passOn()
	}
	if !isBuiltin(c.program) {
		m.Record(flow.Act{Kind: flow.Start, Place: at, Target: c.program, Args: texts(c.args), Data: stdin.Taint, Text: stdin.String()})
	}
	behave := behaviour(c.program)
	if behave == nil || strings.HasPrefix(path, "./") {
		if printed, found := c.runFile("", argv[0], c.args); found {
			return printed
		}
	}
	if behave == nil {
		return c.unknown()
	}
	return behave(c)
}

// Program returns the name by which a program is known here.
func Program(path string) string {
	name := strings.TrimSuffix(strings.ToLower(flow.Base(path)), ".exe")
	if strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pip") {
		return strings.TrimRight(name, "0123456789.")
	}
	return name
}

// Known reports whether a word names a program whose behaviour is modelled.
func Known(word string) bool { return behaviour(Program(word)) != nil }

func isBuiltin(program string) bool {
	switch program {
	case "echo", "printf", "cd", "[", "test", "true", "false", ":", "exit", "return", "shift", "read", "break", "continue", "pwd", "wait", "local":
		return true
	}
	return false
}

// behaviour is the table of programs, PowerShell's commands among them.
func behaviour(program string) func(*call) flow.Value {
	switch program {
	case "sudo", "doas", "pkexec", "nohup", "exec", "command", "builtin", "time", "timeout", "nice", "setsid", "stdbuf",
		"xargs", "busybox", "caffeinate", "watch", "env", "start", "start-process", "saps", "invoke-item", "open":
		return (*call).wrap
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", "python", "py", "pypy", "node", "nodejs", "bun", "deno", "tsx", "ts-node",
		"perl", "ruby", "php", "lua", "osascript", "powershell", "pwsh", "cmd", "source", ".",
		"mshta", "wscript", "cscript", "msiexec", "rundll32", "regsvr32":
		return (*call).interpret
	case "eval", "iex", "invoke-expression":
		return (*call).eval
	case "curl", "wget", "http", "https", "xh", "aria2c", "invoke-webrequest", "iwr", "invoke-restmethod", "irm", "start-bitstransfer":
		return (*call).request
	case "nc", "ncat", "netcat", "socat", "telnet":
		return (*call).connect
	case "dig", "nslookup", "host", "ping", "resolve-dnsname":
		return (*call).lookUp
	case "scp", "rsync", "sftp", "cp", "mv", "install", "ditto", "ln", "copy-item", "move-item", "copy":
		return (*call).copy
	case "ssh":
		return (*call).ssh
	case "mail", "mailx", "sendmail", "mutt":
		return (*call).mail
	case "echo", "printf", "write-output", "write-host":
		return (*call).echo
	case "cat", "head", "tail", "less", "more", "strings", "sort", "uniq", "tac", "od", "hexdump", "type", "get-content", "gc", "sqlite3":
		return (*call).readAll
	case "grep", "egrep", "rg", "awk", "sed", "jq", "yq", "cut", "select-string":
		return (*call).filter
	case "base64", "base32", "xxd", "openssl", "gunzip", "gzip", "zcat", "bzip2", "bunzip2", "xz", "unxz", "zstd", "rev", "tr", "gpg", "certutil", "uudecode":
		return (*call).transcode
	case "tar", "zip", "unzip", "7z", "7za", "unrar", "compress-archive", "expand-archive":
		return (*call).archive
	case "tee", "out-file", "set-content", "add-content":
		return (*call).tee
	case "dd":
		return (*call).dd
	case "rm", "shred", "truncate", "remove-item", "rd", "rmdir", "del":
		return (*call).remove
	case "find", "ls", "get-childitem", "gci", "dir":
		return (*call).list
	case "mktemp", "dirname", "realpath", "readlink", "which", "join-path":
		return (*call).printPath
	case "printenv", "set", "whoami", "id", "hostname", "uname", "ifconfig", "ipconfig", "systeminfo", "date", "get-date", "history",
		"pbpaste", "xclip", "xsel", "get-clipboard", "screencapture", "security", "gh", "gcloud", "aws", "az", "git", "secret-tool", "ps", "netstat",
		"kubectl", "vault", "op", "terraform", "pg_dump", "mysqldump":
		return (*call).reveal
	case "pip", "pipx", "uv", "uvx", "poetry", "npm", "pnpm", "yarn", "npx", "bunx", "gem", "cargo", "go":
		return (*call).install
	case "wc", "sha256sum", "shasum", "md5sum", "sha1sum", "stat", "file", "chmod", "chown", "mkdir", "touch", "test", "[", "cd",
		"ssh-keygen", "ssh-add", "test-path", "crontab":
		return func(c *call) flow.Value { c.stdin.Taint.MarkUsed(); return flow.Value{} }
	}
	return nil
}

func (c *call) runFile(language source.Language, path flow.Value, args []flow.Value) (flow.Value, bool) {
	return c.RunFile(c.at, language, path, flow.Code{Args: args, Stdin: c.stdin})
}

func texts(values []flow.Value) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = flow.Clip(v.String())
	}
	return all
}
