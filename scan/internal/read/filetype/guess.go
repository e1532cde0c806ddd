package filetype

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Guess returns the language of a text whose name does not give one, or "" if it does not look like code.
func Guess(text string) source.Language {
	if language := Shebang(text); language != "" {
		return language
	}
	const sample = 4096
	var votes [len(tells)]int
	text, lines := text[:min(len(text), sample)], 0
	// One search of the sample rules out most parts, which spares a search of each line.
	tells := tells
	for i := range tells {
		tells[i].holds = slices.DeleteFunc(slices.Clone(tells[i].holds), func(part string) bool { return !strings.Contains(text, part) })
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) < 3 || line[0] == '#' || strings.HasPrefix(line, "//") {
			continue
		}
		if strings.HasPrefix(line, "```") {
			return source.Markdown
		}
		lines++
		for i := range tells {
			if tells[i].fits(line) {
				votes[i]++
			}
		}
	}
	best := 0
	for i := range votes {
		if votes[i] > votes[best] {
			best = i
		}
	}
	if votes[best] == 0 || votes[best]*4 < lines {
		return ""
	}
	return tells[best].language
}

// tell is how typical lines of one language start, and what they contain.
type tell struct {
	language      source.Language
	starts, holds []string
}

// The earlier language wins a tie, because its lines may quote a shell command.
var tells = [...]tell{
	{
		source.JavaScript,
		[]string{"const ", "let ", "var ", "function ", "(function", "(async", "fetch(", "await fetch(", "module.exports", "export default "},
		[]string{"require('", `require("`, "process.env", "console.log(", ") => ", " from '", ` from "`},
	},
	{
		source.Python,
		[]string{"import ", "def ", "print(", "exec(", "with open(", "os.", "subprocess.", "requests.", "urllib.", "if __name__"},
		[]string{"__import__(", " import ", "os.environ", "os.path."},
	},
	{
		source.PowerShell,
		[]string{"IEX", "iex ", "iex(", "iwr ", "irm ", "Invoke-", "Get-", "Set-", "Start-Process", "Add-", "Write-"},
		[]string{"New-Object ", "$env:", "[System.", "Invoke-WebRequest", "Invoke-RestMethod"},
	},
	{
		source.Shell,
		[]string{
			"curl ", "wget ", "bash ", "sh ", "/bin/", "/usr/bin/", "cat ", "echo ", "printf ", "export ", "eval ", "sudo ", "chmod ",
			"rm -", "cp ", "mv ", "cd ", "tar ", "nc ", "ncat ", "scp ", "mkdir ", "mkfifo ", "nohup ", "env ", "printenv", "set -", "if [",
			"python -", "python3 -", "node -", "perl -", "crontab ", "(crontab",
		},
		[]string{"=$(", `="$`},
	},
}

func (t *tell) fits(line string) bool {
	for _, start := range t.starts {
		if line[0] == start[0] && strings.HasPrefix(line, start) {
			return true
		}
	}
	for _, part := range t.holds {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}
