package trace

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/generic"
	"github.com/org/skillscan-action/scan/internal/source"
)

// embedded evaluates the commands in a span that no evaluator has seen: those in
// sentences, comments, strings, data and languages that we cannot parse.
func (r *reader) embedded(span source.Span, seen []flow.Act) {
	cues := r.cuesIn(span)
	if len(cues) == 0 {
		return
	}
	var covered []source.Span
	for i := range seen {
		if a := &seen[i]; a.Doc == r.doc && (a.Kind == flow.Start || a.Kind == flow.Run) {
			covered = append(covered, a.Span)
		}
	}
	slices.SortFunc(covered, func(a, b source.Span) int { return a.Start - b.Start })
	setting, done := r.Setting, span.Start
	// A string is only data if the evaluator did not see it run, or if the program has no way to run it.
	stringsAreData := hasEvaluator(r.doc.Language) || setting == flow.Fence
	startsNothing := r.program != nil && !generic.StartsCommands(r.doc.Text)
	for _, c := range cues {
		for ; len(covered) > 0 && covered[0].Start <= c.Start; covered = covered[1:] {
			done = max(done, covered[0].End)
		}
		if c.Start < done || c.isScript() {
			continue
		}
		kind := r.doc.RegionAt(c.Start).Kind
		isName := kind == source.Code && (r.doc.Language == source.Python || r.doc.Language == source.JavaScript) && !r.startsLine(c)
		if isName || !r.isCommand(c) || seen != nil && r.startsLine(c) && kind != source.Literal {
			continue
		}
		code, quote := r.commandAt(c, span)
		if r.Setting = setting; quote != 0 && (stringsAreData || startsNothing && quote != '`') || r.inComment(c) {
			r.Setting = flow.Quoted
		}
		if r.program != nil {
			if expanded := r.program.Expand(code.String()); expanded != code.String() {
				code.Value, code.Verbatim = flow.Text(expanded), false
			}
		}
		r.evaluate(c.language, code)
		done = code.At.End
	}
	r.Setting = setting
}

func (r *reader) inComment(c cue) bool {
	const longestLead = 200
	kind := r.doc.RegionAt(c.Start).Kind
	return kind == source.Comment || kind == source.Literal ||
		kind == source.Fence && isComment(source.Place{Doc: r.doc, Span: c.Span}.Lines(longestLead).Text())
}

// isCommand tells "curl -s …" from "curl is a tool": an argument must look like one.
func (r *reader) isCommand(c cue) bool {
	const reach = 64
	if c.language == source.PowerShell {
		return true
	}
	line, _, _ := strings.Cut(r.doc.Text[c.Start:min(c.Start+reach, len(r.doc.Text))], "\n")
	words := strings.Fields(line)
	if len(words) > 1 && strings.HasSuffix(words[1], "=") {
		return false // a variable of that name
	}
	for _, word := range words[1:min(len(words), 3)] {
		if strings.ContainsAny(strings.TrimRight(word, `.,"'`), `-/.$|<>="'~+`) {
			return true
		}
	}
	return len(words) > 2 && (words[1] == "install" || words[0] == "sudo")
}

// commandAt returns the command that starts at a cue: up to the end of its line, or of the quotes around it.
func (r *reader) commandAt(c cue, within source.Span) (code flow.Code, quote byte) {
	const reach = 256
	text := r.doc.Text[:within.End]
	end := c.Start
	for line := range strings.Lines(text[c.Start:min(c.Start+longestCommand, len(text))]) {
		if end += len(line); !strings.HasSuffix(line, "\\\n") {
			break
		}
	}
	lead := source.Place{Doc: r.doc, Span: c.Span}.Lines(reach).Start
	quote = openQuote(text[max(lead, within.Start):c.Start])
	if quote == 0 {
		return r.inline(source.Span{Start: c.Start, End: end}), 0
	}
	for i := c.Start; i < end; i++ {
		switch text[i] {
		case '\\':
			i++
		case quote:
			end = i
		}
	}
	if code = r.code(source.Span{Start: c.Start, End: end}); strings.Contains(code.String(), `\`) {
		code.Value, code.Verbatim = flow.Text(flow.Unescaped(code.At, code.Value).String()), false
	}
	return code, quote
}

// longestCommand bounds the search for the end of a command on a very long line.
const longestCommand = 16 << 10

// openQuote returns the quote that is open at the end of a text, or 0. An apostrophe within a word is none.
func openQuote(text string) (quote byte) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '`' || c == '\'' && (i < 2 || text[i-1] < 'A' || text[i-2] < 'A')):
			quote = c
		}
	}
	return quote
}

// withoutQuotedCopies drops the acts of a quoted command, such as one in a help text, if the document's real code does the same.
func withoutQuotedCopies(acts []flow.Act) []flow.Act {
	type key struct {
		doc    *source.Document
		kind   flow.Kind
		target string
	}
	quoted := map[key]bool{}
	for i := range acts {
		if a := &acts[i]; a.Setting == flow.Quoted && !a.Data.Has(flow.Private) {
			quoted[key{a.Doc, a.Kind, a.Target}] = false
		}
	}
	for i := range acts {
		a := &acts[i]
		if _, found := quoted[key{a.Doc, a.Kind, a.Target}]; found && a.Setting != flow.Quoted {
			quoted[key{a.Doc, a.Kind, a.Target}] = true
		}
	}
	return slices.DeleteFunc(acts, func(a flow.Act) bool {
		return a.Setting == flow.Quoted && !a.Data.Has(flow.Private) && quoted[key{a.Doc, a.Kind, a.Target}]
	})
}

// lineComments returns the lines that are comments in most languages without a lexer here.
func lineComments(text string) []source.Region {
	regions, at := []source.Region{}, 0
	for line := range strings.Lines(text) {
		if isComment(line) {
			regions = append(regions, source.Region{Kind: source.Comment, Span: source.Span{Start: at, End: at + len(line)}})
		}
		at += len(line)
	}
	return regions
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}
