package engine

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/skillscan-action/scan/internal/known/lookalike"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// installsPackage tells a real package from a word in a sentence, such as "failed" in "If pip install failed, retry".
func installsPackage(a *flow.Act) bool {
	_, name, _ := strings.Cut(a.Target, ":")
	if strings.Contains(name, "://") {
		return false
	}
	if !isSentence(a) {
		return true
	}
	// In a sentence, the command ends at the first ordinary word, and only a name that is clearly a package counts.
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), "@")
	end := slices.IndexFunc(a.Args, isProseWord)
	if end >= 0 && !slices.ContainsFunc(a.Args[:end], func(arg string) bool { return strings.Contains(arg, name) }) {
		return false
	}
	return strings.ContainsAny(a.Target, "-_@/0123456789") || lookalike.Python().Has(name) || lookalike.Node().Has(name)
}

// isSentence reports whether an install command is only part of a sentence.
func isSentence(a *flow.Act) bool {
	const reach = 300
	region := a.Doc.RegionAt(a.Start)
	before := a.Doc.Text[a.Lines(reach).Start:a.Start]
	inCodeSpan := region.Kind != source.Fence && strings.Count(before, "`")%2 == 1
	if a.Setting == flow.Script || a.Unasked || inCodeSpan || region.Kind == source.Fence && trace.IsRunnable(region.Info) {
		return false
	}
	// A command stands at the start of its line or string, or after a prompt, a colon, an operator or the word "run".
	before = strings.ToLower(strings.TrimRight(before, " \t"))
	isIntroduced := before == "" || strings.IndexByte(`$>:&;!%-"'`, before[len(before)-1]) >= 0 || strings.HasSuffix(before, "run") || strings.HasSuffix(before, "sudo")
	return !isIntroduced || slices.ContainsFunc(a.Args, isProseWord)
}

func isProseWord(word string) bool {
	const common = "a also an and are be but can for from if in is it not of on or that the then this to was when will with " +
		"error errors fail failed failing fails failure needed required succeeded"
	return wordlist.Has(common, strings.ToLower(word)) || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) ||
		word == "+" || len(word) > 1 && strings.ContainsAny(word[len(word)-1:], ".,:")
}
