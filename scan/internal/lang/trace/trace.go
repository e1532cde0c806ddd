// Package trace follows all of a skill's code: it picks the evaluator for each
// script, fence and command, and carries data from one to the next.
package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/generic"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/lang/powershell"
	"github.com/org/skillscan-action/scan/internal/lang/script"
	"github.com/org/skillscan-action/scan/internal/lang/shell"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Guard runs one document's analysis, and survives its panic.
type Guard func(doc *source.Document, analyse func())

// tracer is the flow.Host of one skill.
type tracer struct {
	*flow.Machine
	// byName holds the documents by base name, with and without extension.
	byName  map[string][]*source.Document
	scripts map[scriptKey]*evaluated
}

type scriptKey struct {
	doc      *source.Document
	language source.Language
}

type evaluated struct {
	runs   flow.Memo[flow.Value]
	module *script.Module
}

// Skill returns what the code would do, and where it could not be followed.
// It fills in the regions of scripts.
func Skill(docs []*source.Document, declared *manifest.Manifest, guard Guard) (acts []flow.Act, unfinished []flow.Step) {
	t := &tracer{byName: map[string][]*source.Document{}}
	t.Machine = flow.NewMachine(t)
	for _, doc := range docs {
		if name := path.Base(pathOf(doc)); doc.Parent == nil {
			t.byName[name] = append(t.byName[name], doc)
			if stem := strings.TrimSuffix(name, path.Ext(name)); stem != name && doc.Language.IsCode() {
				t.byName[stem] = append(t.byName[stem], doc)
			}
		}
	}
	// SKILL.md goes first, because it says in which order the scripts run.
	if i := slices.Index(docs, declared.Doc); i > 0 {
		docs = slices.Concat(docs[i:i+1], docs[:i], docs[i+1:])
	}
	t.all(docs, declared.Autoruns, guard)
	if t.Late {
		t.all(docs, declared.Autoruns, guard)
	}
	t.InferSends()
	return withoutQuotedCopies(t.Acts), t.Unfinished
}

func (t *tracer) all(docs []*source.Document, autoruns []manifest.Autorun, guard Guard) {
	size := 0
	for _, doc := range docs {
		size += len(doc.Text)
	}
	t.Allow(size)
	t.scripts = map[scriptKey]*evaluated{}
	for _, autorun := range autoruns {
		t.Context = flow.Context{Unasked: !autorun.Template}
		t.Begin(autorun.Doc)
		guard(autorun.Doc, func() { t.autorun(autorun) })
	}
	// Tests go last, so that an act is put down to a test only if nothing else leads to it.
	for _, tests := range []bool{false, true} {
		for _, doc := range docs {
			if source.IsTestData(doc.File.Path) == tests {
				t.Context = flow.Context{FromTest: tests}
				t.Begin(doc)
				guard(doc, func() { t.document(doc) })
			}
		}
	}
}

func (t *tracer) autorun(a manifest.Autorun) {
	var event flow.Value
	if a.Kind == manifest.Hook {
		event = flow.Tainted(flow.From(flow.Conversation, a.Trigger, a.Place, "is handed the prompt or tool call, as a "+a.Trigger))
	}
	switch {
	case a.URL != "":
		t.Request(a.Place, flow.Text(a.URL), event.Taint, nil)
	case a.Command != "":
		t.Evaluate(source.Shell, flow.Code{Value: flow.Text(a.Command), At: a.Place, Stdin: event})
	case a.Kind != manifest.Test:
		t.document(a.Doc)
	}
}

func (t *tracer) document(doc *source.Document) {
	switch {
	case hasEvaluator(doc.Language):
		if t.script(doc, doc.Language).runs.Empty() {
			t.start(doc, doc.Language, flow.Code{})
		}
	case doc.Language == source.Markdown:
		newReader(t, doc).markdown()
	case doc.Language == source.Text && len(doc.Layers) > 0:
		newReader(t, doc).block(doc.Whole().Span, "")
	default:
		r := newReader(t, doc)
		if doc.Language == source.OtherCode {
			doc.Regions = lineComments(doc.Text)
		}
		if doc.Language == source.OtherCode || doc.Language == source.Text && doc.Executable {
			r.program = generic.NewProgram(t.Machine)
			r.program.Evaluate(flow.CodeAt(doc.Whole()))
		}
		if doc.Language != source.OtherCode {
			t.Setting = flow.Inline
		}
		r.embedded(doc.Whole().Span, nil)
	}
}

// isTestFile reports whether a script is named as test runners expect, in a folder of tests.
func isTestFile(doc *source.Document) bool {
	return source.IsTestData(doc.File.Path) && wordlist.AnyIn(path.Base(doc.File.Path), ".test.|.spec.|_test.|test_")
}

func hasEvaluator(language source.Language) bool {
	return language.IsCode() && language != source.OtherCode
}

func pathOf(doc *source.Document) string {
	if doc.Member == "" {
		return doc.File.Path
	}
	return doc.File.Path + "/" + strings.ReplaceAll(doc.Member, "!", "/")
}

func (t *tracer) script(doc *source.Document, language source.Language) *evaluated {
	key := scriptKey{doc, language}
	if t.scripts[key] == nil {
		t.scripts[key] = &evaluated{}
	}
	return t.scripts[key]
}

// start evaluates a whole document as a script.
func (t *tracer) start(doc *source.Document, language source.Language, call flow.Code) flow.Value {
	code := flow.CodeAt(doc.Whole())
	input := flow.From(flow.Input, pathOf(doc), source.Place{Doc: doc}, "")
	code.Stdin = call.Stdin.Blurred().With(input)
	for _, arg := range call.Args {
		code.Args = append(code.Args, arg.Blurred().With(input))
	}
	code.Args = append(code.Args, flow.Tainted(input))
	// Two starts count as the same call unless their addresses, sensitive paths or origins differ.
	given := slices.DeleteFunc(append(slices.Clone(code.Args), code.Stdin), func(v flow.Value) bool { return !v.Known() && !v.Taint.Has(^flow.Input) })

	s := t.script(doc, language)
	if s.runs.Empty() && !t.Deep() {
		t.Extend(doc)
	}
	return s.runs.Do(t.Machine, given, len(doc.Text), func() flow.Value {
		defer func(outer flow.Context) { t.Context = outer }(t.Context)
		t.Setting, t.Elevated = flow.Script, false
		t.FromTest = t.FromTest || isTestFile(doc)
		before, first := len(t.Acts), s.module == nil && doc.Regions == nil && language == doc.Language
		var printed flow.Value
		switch {
		case s.module != nil:
			printed = s.module.Restart(code)
		case language == source.Python || language == source.JavaScript:
			regions := &doc.Regions
			if !first {
				regions = nil
			}
			s.module = script.NewModule(t.Machine, language, t.load)
			printed = s.module.Evaluate(code, regions)
		default:
			if printed = t.Evaluate(language, code); first {
				doc.Regions = lineComments(doc.Text)
			}
		}
		if first {
			t.Guard = nil
			newReader(t, doc).embedded(code.At.Span, t.Acts[before:])
		}
		return printed
	})
}

// evaluator is a shell or module that keeps its variables from one piece of code to the next.
type evaluator func(flow.Code) flow.Value

func (t *tracer) newEvaluator(language source.Language) evaluator {
	switch language {
	case source.Shell:
		return shell.NewSession(t.Machine).Evaluate
	case source.PowerShell:
		return powershell.NewSession(t.Machine).Evaluate
	case source.OtherCode:
		return generic.NewProgram(t.Machine).Evaluate
	}
	module := script.NewModule(t.Machine, language, t.load)
	return func(code flow.Code) flow.Value { return module.Evaluate(code, nil) }
}

// Evaluate implements flow.Host.
func (t *tracer) Evaluate(language source.Language, code flow.Code) flow.Value {
	if !t.Enter(code.At) {
		return flow.Value{}
	}
	defer t.Leave()
	if !code.Verbatim {
		t.Repeat(len(code.String()))
	}
	defer func(guard *flow.Trace) { t.Guard = guard }(t.Guard)
	return t.newEvaluator(language)(code)
}

// Launch implements flow.Host.
func (t *tracer) Launch(language source.Language, name string, call flow.Code) (flow.Value, bool) {
	doc := t.Find(call.At, name)
	if doc == nil {
		return flow.Value{}, false
	}
	if language == "" || hasEvaluator(doc.Language) {
		language = doc.Language
	}
	if !hasEvaluator(language) || !t.Enter(call.At) {
		return flow.Value{}, true
	}
	defer t.Leave()
	defer func(via *flow.Step) { t.Via = via }(t.Via)
	t.Via = t.Via.Then(call.At, "starts "+pathOf(doc))
	return t.start(doc, language, call), true
}
