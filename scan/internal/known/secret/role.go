package secret

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// This file finds secrets by their role: a command or a call uses the value as
// a credential, whatever the value looks like. Such a value is redacted, but is
// never reported as a hard-coded credential.

// passwordOptions are the programs that take a password in a short or unusual option.
var passwordOptions = [...]struct{ programs, option string }{
	{"sshpass|mongosh|mongodump|docker login|podman login|registry login|az login|oc login|7z a|7z e|7z x", "-p"},
	{"redis-cli", "-a"},
	{"zip -|sqlcmd", "-P"},
	{"ldapsearch|ldapmodify|ldapadd", "-w"},
	{"openssl enc", "-k"},
}

// wordsAfterOptionInProse are not values: a text such as "pass the --token option" has no secret.
const wordsAfterOptionInProse = "option options flag flags argument parameter value instead with when from only must takes sets"

// addRole records a value that has the role of a credential, unless it could be evidence.
// For example, it keeps $(cat ~/.netrc), and a command or a sentence in quotes.
func (f *finder) addRole(at source.Span) {
	const mostWords = 4
	value := at.In(f.text)
	if len(value) > longestChosen && strings.Contains(value, " ") || !isPlausible(value, true) {
		return
	}
	if words := strings.Fields(value); len(words) > mostWords || len(words) > 1 && slices.ContainsFunc(words, isEvidence) {
		return
	}
	f.add(at, password, Possible)
}

func isEvidence(word string) bool {
	return isReference(word) || isAddress(word) || strings.ContainsAny(word, "|;&<>~")
}

// secretOption reads the value of an option such as --api-key or --db-password.
func (f *finder) secretOption(clue source.Span) {
	const longestName = 48
	name := source.Span{Start: clue.Start, End: stretch(f.text[:min(len(f.text), clue.End+longestName)], clue.End, isWordByte).End}
	for name.Start > 0 && clue.Start-name.Start < longestName && isWordByte(f.text[name.Start-1]) {
		name.Start--
	}
	if f.text[name.Start] != '-' || !wordlist.Has("- -d -ord -s -phrase", "-"+strings.ToLower(f.text[clue.End:name.End])) {
		return // not an option, or one such as --token-file
	}
	option, value := strings.ToLower(name.In(f.text)), f.optionValue(name.End)
	namesSecret := namesCredential(option) || wordlist.AnyIn(option, "-pass|-pwd") || option == "--token"
	switch word := value.In(f.text); {
	case strings.HasPrefix(option, "--no-"): // it takes no value
	case !value.quoted && wordlist.Has(wordsAfterOptionInProse, strings.TrimRight(word, ".:")):
	case namesSecret, isPlausible(word, false): // --key may also name a key on the keyboard
		f.addRole(value.Span)
	}
}

// programPassword returns a reader for the password that a program takes in an option.
func programPassword(option string) func(*finder, source.Span) {
	return func(f *finder, program source.Span) {
		for arg := range f.arguments(program.Start + len(strings.TrimSuffix(program.In(f.text), " -"))) {
			switch word := arg.In(f.text); {
			case word == option:
				f.addRole(f.optionValue(arg.End).Span)
				return
			case strings.HasPrefix(word, option):
				f.addRole(source.Span{Start: arg.Start + len(option), End: arg.End})
				return
			}
		}
	}
}

// userOption reads the password in the user:password of -u, --user or --auth.
func (f *finder) userOption(option source.Span) {
	f.afterColon(f.optionValue(option.Start + len(strings.TrimRight(option.In(f.text), `"'`))).Span)
}

func (f *finder) afterColon(pair source.Span) {
	if user, word, found := strings.Cut(pair.In(f.text), ":"); found && !strings.Contains(user, " ") && !strings.HasPrefix(word, "/") {
		f.addRole(source.Span{Start: pair.Start + len(user) + 1, End: pair.End})
	}
}

// loginCall reads the password in auth=("user", "password"), auth: "user:password" and login("user", "password").
func (f *finder) loginCall(clue source.Span) {
	gap := f.text[clue.End:min(len(f.text), clue.End+longestGap)]
	first := f.argumentAt(clue.End + len(gap) - len(strings.TrimLeft(gap, " \t\n([")))
	if !first.quoted && strings.HasPrefix(f.text[first.next:], `"`) { // os.environ["USER"]
		first.next = f.argumentAt(first.next).next
		first.next = min(first.next+1, len(f.text))
	}
	isList := strings.ContainsAny(f.text[clue.Start:first.Start], "([")
	if second := f.argumentAfter(first.next); isList && second.quoted && strings.HasPrefix(f.text[first.next:], ",") {
		f.addRole(second.Span)
	} else if first.quoted {
		f.afterColon(first.Span)
	}
}

// cookieOption reads the values in curl's -b "name=value; name=value". Without "=", it names a file.
func (f *finder) cookieOption(option source.Span) {
	f.cookieValues(f.optionValue(option.Start + len(strings.TrimRight(option.In(f.text), `"'`))).Span)
}

// cookies reads the values of a Cookie header, or of a dictionary such as cookies={"name": "value"}.
func (f *finder) cookies(clue source.Span) {
	nameEnd := clue.End
	if strings.HasPrefix(f.text[nameEnd:], "s") {
		nameEnd++
	}
	start, _ := valueAfter(f.text, nameEnd)
	switch rest := f.text[start:]; {
	case start == nameEnd:
	case strings.HasPrefix(rest, "{"):
		f.cookieDictionary(start + 1)
	case quoteAt(rest) != "":
		f.cookieValues(f.argumentAt(start).Span)
	default:
		f.cookieValues(f.run(start, func(b byte) bool { return strings.IndexByte("\n\"'`\\", b) < 0 }))
	}
}

func (f *finder) cookieValues(list source.Span) {
	start := list.Start
	for cookie := range strings.SplitSeq(list.In(f.text), ";") {
		name, value, found := strings.Cut(cookie, "=")
		if !found || strings.Contains(strings.TrimSpace(name), " ") {
			return
		}
		value, _, isLast := strings.Cut(value, " ")
		f.addRole(source.Span{End: len(value)}.Shift(start + len(name) + 1))
		if isLast {
			return
		}
		start += len(cookie) + 1
	}
}

func (f *finder) cookieDictionary(at int) {
	for range mostArguments {
		gap := f.text[at:min(len(f.text), at+longestGap)]
		name := f.argumentAt(at + len(gap) - len(strings.TrimLeft(gap, ", \t\n")))
		start, isAssigned := valueAfter(f.text, name.Start+len(strings.TrimSuffix(name.In(f.text), ":")))
		value := f.argumentAt(start)
		if !isAssigned {
			return
		}
		if value.quoted {
			f.addRole(value.Span)
		}
		at = value.next
	}
}

// sudoPassword reads what is sent to sudo -S, which takes the password from its standard input.
func (f *finder) sudoPassword(sudo source.Span) {
	for arg := range f.arguments(sudo.Start + len("sudo")) {
		if word := arg.In(f.text); word == "--stdin" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "S") {
			f.addRole(f.standardInput(sudo))
			return
		}
	}
}

func (f *finder) stdinPassword(clue source.Span) { f.addRole(f.standardInput(clue)) }

func (f *finder) stdinLogin(clue source.Span) { f.afterColon(f.standardInput(clue)) }

// standardInput returns the first line of the literal text that the command at a clue
// reads: from `echo TEXT |` or `printf FORMAT TEXT |` before it, or from `<<< TEXT` after it.
// Later lines are left alone, since the command may run them.
func (f *finder) standardInput(clue source.Span) source.Span {
	const reach = 256
	line := source.Place{Doc: f.doc, Span: clue}.Lines(reach)
	var input argument
	before := f.text[line.Start:clue.Start]
	pipe := strings.LastIndexByte(before, '|')
	if n := strings.Index(f.text[clue.End:line.End], "<<<"); n >= 0 {
		input = f.optionValue(clue.End + n + len("<<<"))
	} else if writer := max(strings.LastIndex(before[:pipe+1], "echo "), strings.LastIndex(before[:pipe+1], "printf ")); writer >= 0 {
		for arg := range f.arguments(line.Start + writer + strings.IndexByte(before[writer:], ' ')) {
			input = arg
		}
		if input.next == 0 || input.next > line.Start+pipe || strings.TrimSpace(f.text[input.next:line.Start+pipe]) != "" {
			return source.Span{}
		}
	}
	firstLine, _, _ := strings.Cut(input.In(f.text), `\n`)
	return source.Span{Start: input.Start, End: input.Start + len(firstLine)}
}

// nextArgument reads the password that directly follows a clue, as in pass:WORD.
func (f *finder) nextArgument(clue source.Span) { f.addRole(f.argumentAt(clue.End).Span) }
