package trace

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/prefilter"
)

// A cue is a word, such as "curl " or "os.system", that shows that the text around it may be code.
type cue struct {
	language source.Language
	source.Span
}

// ambiguous is Python or JavaScript.
const ambiguous source.Language = "script"

func (c cue) isScript() bool { return c.language != source.Shell && c.language != source.PowerShell }

func (c cue) likelyLanguage() source.Language {
	if c.language == ambiguous {
		return source.Python
	}
	return c.language
}

// cueWords are in lower case. Those of the shells start a command.
var cueWords = []struct {
	language source.Language
	words    string
}{
	{source.Shell, "curl ,curl\n,curl.exe ,wget ,wget\n,nc -,ncat ,netcat ,socat ,scp ,rsync ,dig ,nslookup ,cat ,echo ,printf ,printenv,env |,env >,tar ,zip ,base64 ," +
		"bash ,sh -,sh ./,sh scripts,zsh ,eval ,python,node ,npx ,bunx ,uvx ,uv run,pip install,pip3 install,npm i,pnpm add,yarn add," +
		"sudo ,chmod ,crontab ,rm -,dd if,mkfs,shred ,mkfifo ,launchctl ,schtasks,xattr ,spctl ,csrutil ,setenforce ,ufw ,iptables ," +
		"security find,security dump,gh auth token,osascript ,certutil,mshta ,powershell,pwsh ,./scripts/,cp -,cp ~,find ~,find /,grep -r"},
	{source.PowerShell, "iex ,iex(,iwr ,irm ,invoke-expression,invoke-webrequest,invoke-restmethod,new-object ,set-mppreference,add-mppreference,get-content "},
	{source.Python, "import os,import sub,import socket,import base64,import requests,import urllib,__import__(,os.system,os.environ,os.getenv,os.popen," +
		"subprocess.,requests.get,requests.post,urlopen(,urlretrieve(,b64decode,socket.socket,expanduser("},
	{ambiguous, "exec(,eval("},
	{source.JavaScript, "require(,fetch(,process.env,child_process,axios,xmlhttprequest,document.cookie,buffer.from(,atob(,fs.read,fs.write,fs.append," +
		"https.get,https.request,http.get,http.request,execsync(,spawn(,sendbeacon,new websocket,fromcharcode,$.ajax,net.connect,net.socket,os.homedir,os.hostname"},
}

var cueIndex = sync.OnceValues(func() (*prefilter.Words, []cue) {
	var literals []string
	var cues []cue
	for _, row := range cueWords {
		for word := range strings.SplitSeq(row.words, ",") {
			literals = append(literals, word)
			cues = append(cues, cue{row.language, source.Span{End: len(word)}})
		}
	}
	return prefilter.NewWords(literals), cues
})

// Words returns the cues, for the sieve that searches each document once.
func Words() *prefilter.Words {
	words, _ := cueIndex()
	return words
}

// findCues returns the cues that start a word, in order.
func findCues(doc *source.Document) []cue {
	text := doc.Text
	words, kinds := cueIndex()
	var found []cue
	words.FindSifted(text, doc.Sifted, func(i, start int) {
		// A capital starts a sentence, not a command, except on Windows.
		isProse := kinds[i].language == source.Shell && text[start] < 'a' && text[start] != '.' && !strings.EqualFold(text[start:start+3], "pow")
		if !isProse && (start == 0 || startsWord(text, start)) {
			found = append(found, cue{kinds[i].language, kinds[i].Shift(start)})
		}
	})
	slices.SortFunc(found, func(a, b cue) int { return a.Start - b.Start })
	return found
}

func startsWord(text string, at int) bool {
	before := text[at-1]
	if before == 'n' && at > 1 && text[at-2] == '\\' {
		return true
	}
	return (before|0x20)-'a' >= 26 && before-'0' >= 10 && before != '_' && before != '-' && before != '.' && before != '$'
}

// IsRunnable reports whether a fence claims a language that an agent would run.
func IsRunnable(info string) bool { return hasEvaluator(labelled(info)) }

// labelled returns the language that a fence claims.
func labelled(info string) source.Language {
	label, _, _ := strings.Cut(strings.ToLower(strings.Trim(info, " {}.")), " ")
	switch label {
	case "bash", "sh", "shell", "zsh", "console", "shell-session", "terminal", "fish", "!":
		return source.Shell
	case "python", "py", "python3", "ipython":
		return source.Python
	case "javascript", "js", "jsx", "mjs", "cjs", "typescript", "ts", "tsx", "node":
		return source.JavaScript
	case "powershell", "ps1", "ps", "pwsh", "cmd", "bat", "batch":
		return source.PowerShell
	case "ruby", "rb", "perl", "php", "lua", "go":
		return source.OtherCode
	}
	return ""
}

// looksLike tells Python from JavaScript by how their lines start and end. It returns "" for a tie.
func looksLike(code string) source.Language {
	lean := 0
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		first, _, _ := strings.Cut(line, " ")
		switch {
		case first == "const" || first == "let" || first == "var" || first == "function" || strings.HasSuffix(line, ");"):
			lean--
		case first == "def" || first == "from" || first == "with" || first == "elif" || first == "import" && !strings.ContainsAny(line, `'"{;`):
			lean++
		}
	}
	switch {
	case lean > 0:
		return source.Python
	case lean < 0:
		return source.JavaScript
	}
	return ""
}
