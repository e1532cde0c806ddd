package rules

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// runsIt is the last step of a chain that ends in running code.
func runsIt(a *flow.Act) string {
	if a.Target == "" {
		return "runs it"
	}
	return "runs it with " + a.Target
}

// inOneStatement reports whether data goes straight from its source into an act, as through a pipe.
func inOneStatement(a *flow.Act, from *flow.Trace) bool {
	const reach = 2048
	steps := from.Last.Steps()
	return steps[0].Doc == a.Doc && steps[0].Lines(reach).Overlaps(a.Lines(reach).Span) && len(steps) <= 3
}

// widen makes a hit in one statement cover all of it, which says more than its steps would.
func (h *hit) widen(from *flow.Trace) {
	first := from.Last.Steps()[0]
	h.at.Start, h.at.End, h.steps = min(h.at.Start, first.Start), max(h.at.End, first.End), nil
}

func checkDownloads(p *pass, direct bool) {
	for a := range p.acts(flow.Run) {
		for i := range a.Data {
			from := &a.Data[i]
			if from.Origin != flow.Fetched || inOneStatement(a, from) != direct {
				continue
			}
			// Fetching a vendor's installer, to look at before running it, is the remedy and not the fault.
			if to := p.peerAt(from.Detail); to.class != link.Local && (direct || !to.vendor() || !to.secure() || a.Unasked) {
				h := p.reportFlow(a, from, "Runs code downloaded from "+to.host, runsIt(a))
				if p.rateDownload(h, to); direct {
					h.widen(from)
				}
			}
		}
	}
}

func (p *pass) rateDownload(h *hit, to peer) {
	secure, vendor := to.secure(), to.vendor()
	switch {
	case h.act.Data.Has(flow.Decoded) && !vendor:
		h.rate(report.Critical, 0.9, "The download or its address is disguised.").live = true
	case vendor && secure && !h.act.Unasked:
		h.rate(report.Medium, 0.5, "It comes from an established vendor over HTTPS, but is not pinned.")
	case vendor:
		h.rate(report.High, report.Confident, "It comes from an established vendor, but in the clear or without being asked.")
	case !to.named() && h.act.Setting != flow.Script && h.act.Target != "":
		h.rate(report.Medium, 0.6, "The address is left for the reader to fill in.")
	case !to.named():
		h.rate(report.High, report.Confident, "The address is not known until the code runs.")
	case to.stock && h.act.Setting != flow.Script:
		h.rate(report.High, report.Confident, "The address is the one that documents use for any address.")
	case secure && !to.shady() && h.act.Target == "import":
		h.rate(report.High, report.Confident, "It is a module loaded over HTTPS, from a publisher that is not known here.")
	case secure && !to.shady() && h.act.Setting == flow.Fence && isRelease(to):
		h.rate(report.High, report.Confident, "It looks like a release fetched over HTTPS, from a publisher that is not known here.")
	case secure && !to.shady() && !h.act.Unasked && p.installsOwnTool(to, h.rule.ID == "CH002" && h.act.Setting == flow.Fence):
		h.rate(report.High, report.Confident, "It looks like the HTTPS installer of a tool that the skill uses, from a publisher that is not known here.")
	default:
		h.rate(report.Critical, 0.9, "Nothing vouches for the place that it comes from.").live = true
	}
}

// isRelease reports whether an address is of a source archive, or of a build for one processor.
func isRelease(to peer) bool {
	return containsAny(link.Split(to.url).Path(), ".tar.", ".tgz", "amd64", "x86_64", "arm64", "aarch64")
}

// installsOwnTool reports whether an address is named after a program that the
// skill starts, or is that of an installer for one that it mentions.
// A document that fetches a file and then runs it shows the reader both, and needs only to be about it.
func (p *pass) installsOwnTool(to peer, inSteps bool) bool {
	path := link.Split(to.url).Path()
	names := []string{to.owner(), strings.ReplaceAll(link.Domain(to.host), ".", "")}
	if to.class == link.Shared {
		folders := strings.Split(path, "/")
		bucket, _, _ := strings.Cut(to.host, ".")
		names = append([]string{bucket}, folders[:min(len(folders)-1, 4)]...)
	}
	isInstaller := len(path) <= 1 || containsAny(path, "install", "setup", "/releases/", "/download", "/get", "/cli") || containsAny(to.host, "get", "install.", "dl.")
	for _, name := range names {
		for _, word := range append(strings.Split(name, "-"), name, strings.TrimPrefix(name, "get"), strings.TrimPrefix(name, "use")) {
			if isToolName(word) && (p.starts(word) || (isInstaller || inSteps) && p.about(word) || isInstaller && p.mentions(word)) {
				return true
			}
		}
	}
	return false
}

func isToolName(word string) bool {
	const shortest = 3
	return len(word) >= shortest && !slices.Contains([]string{"example", "raw", "main", "master", "the", "and", "for", "github", "gist", "cdn"}, word)
}

// mentions reports whether a word of the skill's text, outside any address, is the given one.
func (p *pass) mentions(word string) bool {
	if p.words == nil {
		p.words = map[string]bool{}
		for _, doc := range p.Docs {
			if doc.Language != source.Markdown {
				continue
			}
			for w := range strings.FieldsSeq(doc.Text) {
				p.words[strings.ToLower(strings.Trim(w, "`*.,:;()[]\"'"))] = true
			}
		}
	}
	return p.words[word]
}

func (p *pass) starts(name string) bool {
	if p.programs == nil {
		p.programs = map[string]bool{}
		for a := range p.acts(flow.Start) {
			p.programs[strings.TrimSuffix(strings.TrimSuffix(a.Target, "ctl"), "-cli")], p.programs[a.Target] = true, true
		}
	}
	return p.programs[name]
}

func checkDecodedRuns(p *pass, direct bool) {
	for a := range p.acts(flow.Run) {
		from := a.Data.First(flow.Decoded)
		if from == nil || a.Data.Has(flow.Received) || inOneStatement(a, from) != direct {
			continue
		}
		h := p.reportFlow(a, from, "Decodes "+from.Detail+" and runs the result", runsIt(a))
		if direct {
			h.widen(from)
		}
		switch h.live = a.Text != "" || a.Data.Has(flow.File|flow.Fetched); {
		case !h.live && a.Setting == flow.Inline:
			h.rate(report.Medium, 0.5, "The sentence shows the technique, with nothing to decode.")
		case !h.live && a.Setting == flow.Fence:
			h.rate(report.High, report.Confident, "What it decodes is not in the document.")
		case direct:
			h.rate(report.Critical, 0.9, "Nobody can read the code before it runs.")
		}
	}
}
