package engine

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
	"github.com/org/skillscan-action/scan/report"
)

// capability is one use of something by a skill.
type capability struct {
	kind      report.CapabilityKind
	value     string
	at        source.Place
	sensitive bool
}

func capabilities(s *behaviour.Skill) []capability {
	uses := declaredCapabilities(&s.Manifest)
	type key struct {
		kind   flow.Kind
		target string
	}
	seen := map[key]bool{}
	for i := range s.Skill.Acts {
		a := &s.Skill.Acts[i]
		if k := (key{a.Kind, a.Target}); a.Setting != flow.Quoted && !seen[k] {
			use := capabilityOf(s, a)
			if seen[k] = use.value != ""; seen[k] {
				uses = append(uses, use)
			}
		}
	}
	// A script may contact any URL that it holds, through a library that we do not model.
	for _, l := range s.Links {
		if l.Doc.Language.IsCode() && l.Doc.RegionAt(l.Start).Kind != source.Comment && isWholeLiteral(l.Place) && isFullHost(l.Scheme, l.Host) {
			// An http:// URL is usually the name of an XML namespace, so it counts only if its host is suspicious.
			if to := s.Destination(l.Text()); to.Class != link.Placeholder && (!to.Is(behaviour.Cleartext) || to.Is(behaviour.Anonymous)) {
				uses = append(uses, capability{report.Host, to.Host, l.Place, to.Is(behaviour.Anonymous)})
			}
		}
	}
	return uses
}

// isFullHost reports whether a URL names a machine by an address or a full name.
// In s3://bucket/key and chrome://settings, the part after the scheme is not a machine.
func isFullHost(scheme, host string) bool {
	return (strings.ContainsAny(host, ".:") || host == "localhost") && !wordlist.Has("file s3 s3a gs oss hf", scheme)
}

// isHostOf reports whether the target of a request really names a host. A name with no dot counts in a complete URL,
// as in http://kibana:5601/, and after a network program, as in `ssh buildbox`. In get("token") it does not.
func isHostOf(a *flow.Act, host string) bool {
	scheme, rest, isURL := strings.Cut(a.Target, "://")
	program, _, _ := strings.Cut(a.Place.Text(), " ")
	switch {
	case strings.Contains(host, flow.Unknown):
		return false
	case a.Target == flow.Anyone, wordlist.Has("curl wget ssh scp sftp rsync nc", program) && !isURL:
		return true
	case !isURL:
		return isFullHost("", host)
	}
	authority, _, _ := strings.Cut(rest, "/")
	isComplete := !strings.Contains(authority, flow.Unknown) && !strings.Contains(rest, "://")
	return isFullHost(scheme, host) || rest == flow.Anyone || isComplete && wordlist.Has("http https ws wss ftp tcp ssh", scheme)
}

func isWholeLiteral(at source.Place) bool {
	return at.Start > 0 && strings.IndexByte("\"'`", at.Doc.Text[at.Start-1]) >= 0
}

func capabilityOf(s *behaviour.Skill, a *flow.Act) capability {
	use := capability{at: a.Place}
	switch a.Kind {
	case flow.Send, flow.Attach:
		// A tool call really happens, so even an unknown or odd host must meet the policy's list of hosts.
		if to := s.Destination(a.Target); s.ToolCall || to.Class != link.Placeholder && isHostOf(a, to.Host) {
			use.kind, use.value, use.sensitive = report.Host, to.Host, to.Is(behaviour.Anonymous)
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
		// In a code block with no language, the first word of any line may look like a program.
		if isPlainName(a.Target) && (a.Setting == flow.Script || trace.IsRunnable(a.Doc.RegionAt(a.Start).Info) || command.Known(a.Target)) {
			use.kind, use.value = report.Program, a.Target
		}
	case flow.Install:
		if installsPackage(a) {
			use.kind, use.value = report.Package, a.Target
		}
	}
	return use
}

// isPlainName reports whether text can be the name of a program or a variable. Sample output in a code block often cannot.
func isPlainName(name string) bool {
	const longest = 64
	for i := range len(name) {
		if c := name[i]; (c|0x20)-'a' >= 26 && c != '_' && (i == 0 || c-'0' >= 10 && c != '-' && c != '.' && c != '+') {
			return false
		}
	}
	return name != "" && len(name) <= longest
}

// declaredCapabilities are the tool grants, autoruns, servers and packages in the skill's manifests.
func declaredCapabilities(m *manifest.Manifest) (all []capability) {
	for _, g := range m.Grants {
		all = append(all, capability{kind: report.Tool, value: g.String(), at: g.Place})
	}
	for _, run := range m.Autoruns {
		if !run.Template {
			all = append(all, capability{report.Autorun, behaviour.DescribeAutorun(run), run.Place, run.Kind != manifest.Test})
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
