package secret

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// The kinds of secret that have no fixed format. A key is random, but a password may be an ordinary word.
const (
	password = "password"
	key      = "key or token"
)

// assignment reads the value given to a name that holds the clue.
func (f *finder) assignment(clue source.Span, kind string) {
	const longestName = 48
	name := clue
	for name.End < len(f.text) && name.End-clue.End < longestName && isWordByte(f.text[name.End]) {
		name.End++
	}
	start, isAssigned := valueAfter(f.text, name.End)
	if start == name.End {
		return
	}
	for name.Start > 0 && clue.Start-name.Start < longestName && isWordByte(f.text[name.Start-1]) {
		name.Start--
	}
	isOption := f.text[name.Start] == '-' && f.text[name.End] == ' '
	if !isAssigned && !isOption && !startsLikeKey(f.text[start:]) {
		return
	}
	value, quoted := f.value(start)
	text := value.In(f.text)
	if len(text) < shortestValue {
		return
	}
	ending := strings.ToLower(f.text[clue.End:name.End])
	exact := ending == "" || ending == "ord" || ending == "d"
	isCode := !quoted && f.isCode()
	if isCode && !isRandom(text) || !isPlausible(text, kind == password && exact) {
		return
	}
	likelihood := Possible
	if exact && isAssigned && len(text) >= shortestProbable && namesCredential(strings.ToLower(name.In(f.text))) && isRandom(text) {
		likelihood = Probable
	}
	f.add(value, kind, likelihood)
}

// valueAfter skips what stands between a name and its value, and says whether that holds an operator.
func valueAfter(text string, at int) (start int, isAssigned bool) {
	const longestOperator, longestElement = 32, 128
	gap := text[at:min(len(text), at+longestOperator)]
	rest := strings.TrimLeft(strings.TrimLeft(gap, "\\\"'`]*"), " \t")
	for _, operator := range [...]string{": str =", ": string =", ":=", "=>", ":-", "=", ":", "：", ">", `, "`, `, '`, "is "} {
		if operator == ">" && (!strings.HasPrefix(gap, ">") || !strings.Contains(text[at:min(len(text), at+longestElement)], "</")) {
			continue
		}
		if after, found := strings.CutPrefix(rest, operator); found && !strings.HasPrefix(after, "=") {
			if operator[0] == ',' {
				after = rest[len(", "):]
			}
			return at + len(gap) - len(strings.TrimLeft(after, " \t*")), operator[0] != ',' && operator[0] != 'i'
		}
	}
	return at + len(gap) - len(rest), false
}

// startsLikeKey tells "token a81f03c" from "token expires", where no operator follows the name.
func startsLikeKey(text string) bool {
	word, _, _ := strings.Cut(text[:min(len(text), shortestProbable)], " ")
	return len(word) >= shortestSpread && strings.ContainsAny(word, "0123456789")
}

// value returns the literal at an offset, without its quotes. It is empty for a quoted text with spaces.
func (f *finder) value(start int) (at source.Span, quoted bool) {
	if strings.HasPrefix(f.text[start:], `\"`) {
		start++
	}
	if start < len(f.text) && strings.IndexByte("\"'`", f.text[start]) >= 0 {
		quote := f.text[start]
		at = f.run(start+1, func(b byte) bool { return b > ' ' && b != quote && b != '\\' })
		if at.End < len(f.text) && f.text[at.End] == ' ' {
			at.End = at.Start
		}
		return at, true
	}
	at = f.run(start, func(b byte) bool { return b > ' ' && b < 0x7F && strings.IndexByte("\"'`\\,;&|<>)]}", b) < 0 })
	at.End = at.Start + len(strings.TrimRight(at.In(f.text), ".:"))
	return at, false
}

// namesCredential tells API_KEY from cache_key, and access_token from page_token.
func namesCredential(name string) bool {
	return wordlist.AnyIn(name, "secret|passw|api|access_|accesskey|accountkey|private|auth|bot_|refresh") && !wordlist.AnyIn(name, "public|publishable")
}

func (f *finder) authorization(scheme source.Span) {
	value := f.run(scheme.End, func(b byte) bool { return isBase64(b) || isWordByte(b) || b == '.' || b == '~' })
	if text := value.In(f.text); len(text) >= 12 && isPlausible(text, false) {
		f.add(value, key, Possible)
	}
}

// login reads the user:password of a command line.
func (f *finder) login(flag source.Span) {
	value, _ := f.value(flag.End)
	if user, word, found := strings.Cut(value.In(f.text), ":"); found && !strings.HasPrefix(word, "/") && isPlausible(word, true) {
		f.add(source.Span{Start: value.Start + len(user) + 1, End: value.End}, password, Possible)
	}
}

// passwordOption reads the -p of a program that takes a password there.
func (f *finder) passwordOption(program source.Span) {
	const reach = 100
	line := source.Place{Doc: f.doc, Span: program}.Lines(reach)
	n := strings.Index(f.text[program.Start:line.End], " -p")
	if n < 0 {
		return
	}
	start := program.Start + n + len(" -p")
	if program.In(f.text) == "sshpass " && strings.HasPrefix(f.text[start:], " ") {
		start++
	}
	if value, _ := f.value(start); isPlausible(value.In(f.text), true) {
		f.add(value, password, Possible)
	}
}

// url reads a URL's password, a webhook's key and parameters such as ?sig=, which assignment does not read.
func (f *finder) url(separator source.Span) {
	const longestURL = 2048
	at := source.Span{Start: separator.End, End: separator.End}
	for at.End < min(len(f.text), at.Start+longestURL) && isURLByte(f.text[at.End]) && !strings.HasPrefix(f.text[at.End:], "://") {
		at.End++
	}
	address := at.In(f.text)
	parts := link.Split(address)
	user, word, hasPassword := strings.Cut(parts.User, ":")
	switch {
	case hasPassword && isPlausible(word, true):
		likelihood := Possible
		if class := link.Classify(link.Host(address)); class != link.Local && class != link.Placeholder && len(word) >= 12 && isRandom(word) {
			likelihood = Probable
		}
		f.add(source.Span{Start: len(user) + 1, End: len(parts.User)}.Shift(at.Start), password, likelihood)
	case isPlausible(user, false):
		f.add(source.Span{End: len(user)}.Shift(at.Start), key, Possible)
	}
	if hook, isWebhook := link.WebhookKey(address); isWebhook {
		f.fields(source.Span{Start: at.End - len(hook), End: at.End}, "/?&=", func(_, value string) bool { return len(value) >= 16 && !isReference(value) })
	} else if query := strings.IndexByte(address, '?'); query >= 0 {
		f.fields(source.Span{Start: at.Start + query, End: at.End}, "?&=#", func(name, value string) bool {
			isNamed := wordlist.Has("key auth sig code appid pass sid session", name) || strings.HasSuffix(name, "signature")
			return isNamed && isPlausible(value, name == "pass")
		})
	}
}

// fields splits a span, and adds each field for which isSecret is true. In a query, the previous field is the name.
func (f *finder) fields(at source.Span, separators string, isSecret func(previous, field string) bool) {
	previous := ""
	for start := at.Start; start < at.End; {
		field := f.text[start:at.End]
		if n := strings.IndexAny(field, separators); n >= 0 {
			field = field[:n]
		}
		if isSecret(previous, field) {
			f.add(source.Span{Start: start, End: start + len(field)}, key, Possible)
		}
		previous, start = strings.ToLower(field), start+len(field)+1
	}
}

func isURLByte(b byte) bool {
	return b > ' ' && b < 0x7F && b != '"' && b != '\'' && b != '`' && b != '\\' && b != ')' && b != '|'
}
