package trace

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/flow"
	"github.com/org/skillscan-action/scan/internal/markdown"
	"github.com/org/skillscan-action/scan/internal/source"
)

// reader finds the code in a document that is not all code. A later fence
// sees the variables of an earlier one, as it would for the agent.
type reader struct {
	*tracer
	doc        *source.Document
	cues       []cue
	evaluators map[source.Language]evaluator
}

func newReader(t *tracer, doc *source.Document) *reader {
	return &reader{t, doc, findCues(doc.Text), map[source.Language]evaluator{}}
}

func (r *reader) evaluate(language source.Language, code flow.Code) {
	if r.evaluators[language] == nil {
		r.evaluators[language] = r.newEvaluator(language)
	}
	r.Guard = nil
	r.evaluators[language](code)
}

func (r *reader) code(span source.Span) flow.Code {
	return flow.CodeAt(source.Place{Doc: r.doc, Span: span})
}

func (r *reader) cuesIn(span source.Span) []cue {
	from := sort.Search(len(r.cues), func(i int) bool { return r.cues[i].Start >= span.Start })
	to := sort.Search(len(r.cues), func(i int) bool { return r.cues[i].Start >= span.End })
	return r.cues[from:to]
}

func (r *reader) markdown() {
	for _, region := range r.doc.Regions {
		if region.Kind == source.Fence {
			r.Setting = flow.Fence
			r.block(region.Span, region.Info)
		} else if len(r.cuesIn(region.Span)) > 0 {
			r.Setting = flow.Inline
			r.paragraph(region.Span)
		}
	}
}

// block evaluates a fence. A fence that was never closed holds the next one, which is taken apart from it.
func (r *reader) block(span source.Span, info string) {
	for at := span.Start; ; {
		n := strings.Index(r.doc.Text[at:span.End], "```")
		if n < 0 {
			break
		}
		line := source.Place{Doc: r.doc, Span: source.Span{Start: at + n, End: at + n}}.Lines(longestFenceLine)
		at = min(max(line.End, at+n+1), span.End)
		if marker := strings.TrimSpace(line.Text()); strings.HasPrefix(marker, "```") && line.Start >= span.Start {
			r.piece(source.Span{Start: span.Start, End: line.Start}, info)
			span.Start, info = at, cmp.Or(strings.Trim(marker, "`"), info)
		}
	}
	r.piece(span, info)
}

const longestFenceLine = 80

// piece evaluates code in the language that it claims, and in any that it seems to be in: a label may lie.
func (r *reader) piece(span source.Span, info string) {
	label, before := labelled(info), len(r.Acts)
	languages := append(make([]source.Language, 0, 4), label)
	for _, c := range r.cuesIn(span) {
		language := c.language
		switch {
		case language == ambiguous && (slices.Contains(languages, source.Python) || slices.Contains(languages, source.JavaScript)):
			continue
		case language == ambiguous:
			language = cmp.Or(looksLike(span.In(r.doc.Text)), source.Python)
		case !c.isScript() && (!r.startsLine(c) || label == source.PowerShell && language == source.Shell):
			continue
		}
		if !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	for _, language := range languages {
		if language != "" {
			r.evaluate(language, r.code(span))
		}
	}
	r.strays(span, r.Acts[before:])
}

// startsLine reports whether a command is the first thing on its line, or is assigned from there.
func (r *reader) startsLine(c cue) bool {
	const longestLead = 48
	lead := strings.TrimSpace(source.Place{Doc: r.doc, Span: source.Span{Start: c.Start, End: c.Start}}.Lines(longestLead).Text())
	lead, _, _ = strings.Cut(lead, c.In(r.doc.Text))
	return (lead == "" || lead == "$ " || strings.HasSuffix(lead, "=$(")) && !strings.HasPrefix(r.doc.Text[c.End:], "=")
}

func (r *reader) paragraph(span source.Span) {
	// Code needs no fence for an agent to run it.
	if text := span.In(r.doc.Text); slices.ContainsFunc(r.cuesIn(span), r.isBareScript) && strings.ContainsAny(text, "=;\n") {
		r.Setting = flow.Fence
		r.block(span, "")
		return
	}
	from := span.Start
	for code := range markdown.CodeSpans(r.doc.Text, span) {
		r.strays(source.Span{Start: from, End: code.Start - 1}, nil)
		if cues := r.cuesIn(code); len(cues) > 0 && strings.ContainsAny(code.In(r.doc.Text), " (") {
			before := len(r.Acts)
			r.evaluate(cues[0].likelyLanguage(), r.code(code))
			r.strays(code, r.Acts[before:])
		}
		from = code.End + 1
	}
	r.strays(source.Span{Start: min(from, span.End), End: span.End}, nil)
}

// isBareScript reports whether a cue is in a line of Python or JavaScript, not in a sentence.
func (r *reader) isBareScript(c cue) bool {
	const reach = 200
	if !c.isScript() {
		return false
	}
	line := source.Place{Doc: r.doc, Span: c.Span}.Lines(reach)
	lead := r.doc.Text[line.Start:c.Start]
	return !strings.ContainsAny(lead, "`|*#") && (len(strings.Fields(lead)) <= 1 || strings.ContainsAny(lead, "=("))
}

// strays evaluates the commands in a span that no evaluator has seen: those in
// sentences, comments, strings, data and languages that we cannot parse.
func (r *reader) strays(span source.Span, seen []flow.Act) {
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
		code, quoted := r.commandAt(c, span)
		if r.Setting = setting; quoted && (hasEvaluator(r.doc.Language) || setting == flow.Fence) || r.inComment(c) {
			r.Setting = flow.Quoted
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
func (r *reader) commandAt(c cue, within source.Span) (code flow.Code, quoted bool) {
	const reach = 256
	text := r.doc.Text[:within.End]
	end := c.Start
	for line := range strings.Lines(text[c.Start:min(c.Start+longestStray, len(text))]) {
		if end += len(line); !strings.HasSuffix(line, "\\\n") {
			break
		}
	}
	lead := source.Place{Doc: r.doc, Span: c.Span}.Lines(reach).Start
	quote := openQuote(text[max(lead, within.Start):c.Start])
	if quote == 0 {
		return r.code(source.Span{Start: c.Start, End: end}), false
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
	return code, true
}

// longestStray bounds the search for the end of a command on a very long line.
const longestStray = 16 << 10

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
