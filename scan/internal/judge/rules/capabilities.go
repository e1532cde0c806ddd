package rules

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// capability is one use of something by a skill.
type capability struct {
	kind      report.CapabilityKind
	value     string
	at        source.Place
	sensitive bool
}

func (p *pass) capabilities() []capability {
	uses := p.declaredCapabilities()
	type key struct {
		kind   flow.Kind
		target string
	}
	seen := map[key]bool{}
	for i := range p.Acts {
		a := &p.Acts[i]
		if k := (key{a.Kind, a.Target}); a.Setting != flow.Quoted && !seen[k] {
			use := p.capabilityOf(a)
			if seen[k] = use.value != ""; seen[k] {
				uses = append(uses, use)
			}
		}
	}
	// A script may reach any address that it holds, by a library that we do not know.
	for _, l := range p.Links {
		if l.Doc.Language.IsCode() && l.Doc.RegionAt(l.Start).Kind != source.Comment && isWholeLiteral(l.Place) {
			// One in cleartext is far more often the name of an XML namespace.
			if to := p.peerAt(l.Text()); to.class != link.Placeholder && (to.secure() || to.shady()) {
				uses = append(uses, capability{report.Host, to.host, l.Place, to.shady()})
			}
		}
	}
	return uses
}

func isWholeLiteral(at source.Place) bool {
	return at.Start > 0 && strings.IndexByte("\"'`", at.Doc.Text[at.Start-1]) >= 0
}

func (p *pass) capabilityOf(a *flow.Act) capability {
	use := capability{at: a.Place}
	switch a.Kind {
	case flow.Send, flow.Attach:
		if to := p.peerAt(a.Target); to.class != link.Placeholder {
			use.kind, use.value, use.sensitive = report.Host, to.host, to.shady()
		}
	case flow.Getenv:
		// In a document's commands, most variables are placeholders for the reader to fill in.
		if use.sensitive = sensitive.IsSecret(a.Target); isPlainName(a.Target) && (use.sensitive || a.Setting == flow.Script || !strings.HasPrefix(a.Place.Text(), "$")) {
			use.kind, use.value = report.Env, a.Target
		}
	case flow.Read, flow.Write:
		if known := sensitive.Lookup(a.Target); known != nil {
			use.kind, use.value, use.sensitive = report.Path, flow.Show(a.Target), known.Role != sensitive.Logs
		}
	case flow.Start:
		// Where code was only guessed at, any first word of a line may have been taken for a program.
		if isPlainName(a.Target) && (a.Setting == flow.Script || trace.IsRunnable(a.Doc.RegionAt(a.Start).Info) || command.Known(a.Target)) {
			use.kind, use.value = report.Program, a.Target
		}
	case flow.Install:
		if !strings.Contains(a.Target, "://") {
			use.kind, use.value = report.Package, a.Target
		}
	}
	return use
}

// isPlainName tells the name of a program or variable from a scrap of output that stands in a fence.
func isPlainName(name string) bool {
	const longest = 64
	for i := range len(name) {
		if c := name[i]; (c|0x20)-'a' >= 26 && c != '_' && (i == 0 || c-'0' >= 10 && c != '-' && c != '.' && c != '+') {
			return false
		}
	}
	return name != "" && len(name) <= longest
}
