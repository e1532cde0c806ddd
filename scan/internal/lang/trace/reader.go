package trace

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/generic"
	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/source"
)

// reader finds the code in a document that is not all code. A later fence
// sees the variables of an earlier one, as it would for the agent.
type reader struct {
	*tracer
	doc        *source.Document
	cues       []cue
	evaluators map[source.Language]evaluator
	// program holds the variables of a document whose language has no evaluator.
	program *generic.Program
}

func newReader(t *tracer, doc *source.Document) *reader {
	return &reader{tracer: t, doc: doc, cues: findCues(doc), evaluators: map[source.Language]evaluator{}}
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

// shown returns the code at a span as its reader sees it. If that text has
// another length than the source, all that the code does is placed at the whole span.
func (r *reader) shown(span source.Span, text string) flow.Code {
	code := r.code(span)
	code.Value, code.Verbatim = flow.Text(text), len(text) == span.End-span.Start
	return code
}

// inline returns the code that stands within a paragraph or a line of data.
func (r *reader) inline(span source.Span) flow.Code {
	if r.doc.Language != source.Markdown || r.Setting == flow.Fence {
		return r.code(span)
	}
	return r.shown(span, markdown.InlineCode(r.doc.Text, span))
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
			continue
		}
		from := region.Start
		for span, text := range markdown.HTMLCode(r.doc.Text, region.Span) {
			r.paragraph(source.Span{Start: from, End: span.Start})
			r.htmlCode(span, text)
			from = span.End
		}
		r.paragraph(source.Span{Start: from, End: region.End})
	}
}

// htmlCode evaluates a <pre> or <code> element, which shows this text.
func (r *reader) htmlCode(span source.Span, text string) {
	if text == span.In(r.doc.Text) || len(findCues(&source.Document{Text: text})) == 0 {
		r.paragraph(span)
		return
	}
	if r.Setting = flow.Inline; strings.HasSuffix(r.doc.Text[:span.Start], "<pre>") || strings.Contains(text, "\n") {
		r.Setting = flow.Fence
	}
	r.evaluate(cmp.Or(looksLike(text), source.Shell), r.shown(span, text))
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
			r.evaluate(language, r.shown(span, markdown.BlockCode(r.doc.Text, span)))
		}
	}
	r.embedded(span, r.Acts[before:])
}

// startsLine reports whether a command is the first thing on its line, or is assigned from there.
func (r *reader) startsLine(c cue) bool {
	const longestLead = 48
	lead := strings.TrimSpace(source.Place{Doc: r.doc, Span: source.Span{Start: c.Start, End: c.Start}}.Lines(longestLead).Text())
	lead, _, _ = strings.Cut(lead, c.In(r.doc.Text))
	if r.doc.Language == source.Markdown {
		lead = strings.TrimLeft(lead, "> ")
	}
	return (lead == "" || lead == "$ " || strings.HasSuffix(lead, "=$(")) && !strings.HasPrefix(r.doc.Text[c.End:], "=")
}

func (r *reader) paragraph(span source.Span) {
	if r.Setting = flow.Inline; len(r.cuesIn(span)) == 0 {
		return
	}
	// Code needs no fence for an agent to run it.
	if text := span.In(r.doc.Text); slices.ContainsFunc(r.cuesIn(span), r.isBareScript) && strings.ContainsAny(text, "=;\n") {
		r.Setting = flow.Fence
		r.block(span, "")
		return
	}
	from := span.Start
	for code := range markdown.CodeSpans(r.doc.Text, span) {
		r.embedded(source.Span{Start: from, End: code.Start - 1}, nil)
		if cues := r.cuesIn(code); len(cues) > 0 && (strings.ContainsAny(code.In(r.doc.Text), " (") || code.In(r.doc.Text) == "printenv") {
			before := len(r.Acts)
			r.evaluate(cues[0].likelyLanguage(), r.inline(code))
			r.embedded(code, r.Acts[before:])
		}
		from = code.End + 1
	}
	r.embedded(source.Span{Start: min(from, span.End), End: span.End}, nil)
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
