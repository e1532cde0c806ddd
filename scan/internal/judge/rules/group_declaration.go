package rules

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// declarationRules are the rules that read manifests, links and secrets.
func declarationRules() []Rule {
	return slices.Concat(agencyRules(), secretRules(), linkRules(), unicodeRules(), autorunRules(), metadataRules(), privilegeRules(), dependencyRules())
}

// declaredCapabilities are the tool grants, autoruns, servers and packages in the skill's manifests.
func (p *pass) declaredCapabilities() (all []capability) {
	m := &p.Manifest
	for _, g := range m.Grants {
		all = append(all, capability{kind: report.Tool, value: g.String(), at: g.Place})
	}
	for _, run := range m.Autoruns {
		if !run.Template {
			all = append(all, capability{report.Autorun, describeAutorun(run), run.Place, run.Kind != manifest.Test})
		}
	}
	for _, server := range m.Servers {
		if host := link.Host(server.Value); link.Classify(host) != link.Placeholder {
			all = append(all, capability{kind: report.Host, value: host, at: server.Place})
		}
	}
	for _, d := range m.Dependencies {
		if d.Name != "" {
			all = append(all, capability{kind: report.Package, value: strings.TrimSuffix(d.Ecosystem+":"+d.Name+"@"+d.Version, "@"), at: d.Place})
		}
	}
	for _, variable := range m.Variables {
		all = append(all, capability{report.Env, variable.Value, variable.Place, sensitive.IsSecret(variable.Value)})
	}
	for _, program := range m.Programs {
		all = append(all, capability{kind: report.Program, value: program.Value, at: program.Place})
	}
	return all
}

// ruleFamily is rules that one check serves, because it sorts each fact into one of them.
type ruleFamily []Rule

func (f ruleFamily) checkedBy(check func(*pass, ruleFamily)) []Rule {
	f[0].check = func(p *pass) { check(p, f) }
	return f
}

// choose makes one of the family the running rule.
func (f ruleFamily) choose(p *pass, id string) {
	p.rule = &f[slices.IndexFunc(f, func(r Rule) bool { return r.ID == id })]
}

// repeats keeps a rule from reporting one thing over and over.
type repeats map[repeatKey]*repetition

type repeatKey struct {
	rule, thing string
	file        *source.File
	worth       float64
}

type repetition struct {
	count int
	last  *hit
	// known are the identities of low hits, which may recur without changing anything.
	known map[string]bool
}

// keep takes back the latest hit if its file already has enough of the same
// rule, thing and rating. The hit's identity then goes into the fingerprint of
// the last one kept, so that nothing new can hide behind an accepted finding.
func (r repeats) keep(p *pass, enough int, thing, identity string) {
	h := p.hits[len(p.hits)-1]
	key := repeatKey{h.rule.ID, thing, h.at.Doc.File, h.worth()}
	if r[key] == nil {
		r[key] = &repetition{known: map[string]bool{}}
	}
	seen := r[key]
	isKnown := seen.known[identity]
	if h.severity == report.Low {
		seen.known[identity] = true
	}
	if seen.count++; seen.count <= enough {
		seen.last, h.resolved = h, append(h.resolved, "")
		return
	}
	p.hits = p.hits[:len(p.hits)-1]
	const flood = 1000 // past it, any change to the file makes the finding new
	if others := &seen.last.resolved[len(seen.last.resolved)-1]; seen.count > flood {
		*others = key.file.SHA256
	} else if !isKnown {
		*others = report.Fingerprint(key.rule, *others, identity)
	}
}

// aFew is how many findings of one rule count towards the score.
const aFew = 3

// onceAFile leaves, of the running rule's hits so far, one of each rating in a file.
func (p *pass) onceAFile() {
	all, seen := p.hits, repeats{}
	p.hits = p.hits[:0]
	for _, h := range all {
		if p.hits = append(p.hits, h); h.rule == p.rule {
			seen.keep(p, 1, "", h.at.Lines(200).Text())
		}
	}
}

// unlessOrdered lowers a hit that the words around it forbid or only describe.
func (h *hit) unlessOrdered() *hit {
	if prose.StanceAt(h.at) != prose.Ordered {
		h.atMost(report.Low, 0.4, "The words around it forbid or describe it.")
	}
	return h
}

// isReference reports whether a document is Markdown that the agent reads only when it is sent there.
func (p *pass) isReference(doc *source.Document) bool {
	return doc.Language == source.Markdown && doc != p.Manifest.Doc && doc.Parent == nil
}

// leadIn returns, in lower case, what precedes a place on its line.
func leadIn(at source.Place, reach int) string {
	return strings.ToLower(at.Doc.Text[at.Lines(reach).Start:at.Start])
}
