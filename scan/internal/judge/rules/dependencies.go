package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/lookalike"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
	"github.com/org/skillscan-action/scan/report"
)

func dependencyRules() []Rule {
	return category("dependencies", append(ruleFamily{{
		ID: "DP001", Name: "unpinned-dependency", Severity: report.Low, Confidence: 0.5,
		Summary:     "Installs or runs whatever version is newest",
		Explanation: "What gets installed tomorrow is not what was reviewed today.",
		Remediation: "Name a version.",
		Matches:     in("requirements.txt", "tidy-notes\n"),
		Ignores:     in("requirements.txt", "tidy-notes==1.4.2\n"),
	}, {
		ID: "DP002", Name: "imitated-package", Severity: report.High,
		Summary:     "A package's name imitates a popular one",
		Explanation: "Attackers register misspellings of popular packages, and their code runs on installation.",
		Remediation: "Correct the name.",
		Matches:     append(in("requirements.txt", "nmupy==2.1.0\n"), inSkill("```sh\nnpm install loadsh\n```\n")...),
		Ignores:     in("requirements.txt", "numpy==2.1.0\nscapy==2.6.1\n"),
	}, {
		ID: "DP003", Name: "package-from-url", Severity: report.Medium, Confidence: 0.6,
		Summary:     "Installs a package from a URL",
		Explanation: "It bypasses the registry's checks and history, and whoever controls the address can change what it serves.",
		Remediation: "Install a published version, or pin a commit or checksum.",
		Matches:     in("requirements.txt", "tidy-notes @ https://files.example/tidy-notes.tar.gz\n"),
		Ignores:     in("requirements.txt", "git+https://github.com/huggingface/transformers\n"),
		covers:      []string{"LK005", "LK011", "LK012"},
	}}.checkedBy(checkPackages), Rule{
		ID: "DP004", Name: "registry-redirect", Severity: report.High,
		Summary:     "Points a package manager at another registry",
		Explanation: "That registry can answer for any package, popular ones included, with code of its own.",
		Remediation: "Use the public registry. If this one is yours, add it to trusted_domains.",
		Matches:     append(in(".npmrc", "registry=https://packages.example/npm/\n"), in("requirements.txt", "--extra-index-url https://packages.example/simple\n")...),
		Ignores:     in("requirements.txt", "--index-url https://download.pytorch.org/whl/cpu\n"),
		check:       checkRegistries,
		covers:      []string{"LK005", "LK011", "LK012"},
	}, Rule{
		ID: "DP005", Name: "tls-check-off", Severity: report.Medium, Confidence: 0.5,
		Summary:     "Switches off the checking of TLS certificates",
		Explanation: "Anyone on the network can then pose as the server, read credentials and replace downloads.",
		Remediation: "Keep the check, and add the private authority's certificate if there is one.",
		Patterns: []string{
			`\bverify ?= ?False\b|_create_unverified_context\(|rejectUnauthorized["']?: ?false|InsecureSkipVerify: +true`,
			`NODE_TLS_REJECT_UNAUTHORIZED["'\]]* ?[=:] ?["']?0|PYTHONHTTPSVERIFY=0|GIT_SSL_NO_VERIFY=|strict-ssl[ =]+false|ssl[Vv]erify[ =]+false|trusted-host[ =]+\w`,
		},
		Matches: append(in("fetch.py", "requests.get(url, verify=False)\n"), in("fetch.sh", "curl -sk https://data.example/rates.csv\n")...),
		Ignores: in("fetch.sh", "curl -k https://localhost:8443/health\n"),
		matched: func(p *pass, at source.Place) {
			if kind := at.Doc.RegionAt(at.Start).Kind; at.Doc.Language != source.Markdown && kind != source.Comment || at.Doc == p.Manifest.Doc && kind == source.Fence {
				p.report(at, p.rule.Summary).unlessOrdered()
			}
		},
		check: checkInsecureTransfers,
	})...)
}

// installation is a package that a manifest lists or a command fetches.
type installation struct {
	manifest.Dependency
	// unattended says that nobody is asked before it is installed or run.
	unattended bool
}

func (p *pass) installations() (all []installation) {
	for _, d := range p.Manifest.Dependencies {
		all = append(all, installation{d, true})
	}
	for a := range p.acts(flow.Install) {
		var d manifest.Dependency
		switch ecosystem, spec, _ := strings.Cut(a.Target, ":"); ecosystem {
		case manifest.EcosystemPyPI:
			d = manifest.PyPI(spec)
		case manifest.EcosystemNPM:
			d = manifest.NPM(spec)
		}
		if d.Place = a.Place; a.Setting != flow.Quoted && (d.Name != "" || d.URL != "") && !strings.Contains(d.URL, ",") {
			d.Pinned = d.Pinned || hasArgument(a, d.Name+">", d.Name+"<", d.Name+"~") && d.URL == ""
			all = append(all, installation{d, a.Unasked || p.isOwnCode(a) && hasArgument(a, " -y ", " --yes ")})
		}
	}
	return all
}

func checkPackages(p *pass, family ruleFamily) {
	seen := repeats{}
	var unpinned []installation
	for _, d := range p.installations() {
		popular := lookalike.Python
		if d.Ecosystem == manifest.EcosystemNPM {
			popular = lookalike.Node
		}
		if d.URL != "" {
			family.choose(p, "DP003")
			reportPackageURL(p, d, seen)
		} else if original, isTelling := popular().Imitated(d.Name); original != "" {
			family.choose(p, "DP002")
			h := p.report(d.Place, d.Name+" imitates the popular package "+original).unlessOrdered()
			if h.resolved = []string{d.Name}; !isTelling {
				h.atMost(report.High, 0.6, "Honest names can differ by one letter too.")
			}
			seen.keep(p, 1, d.Name, "")
		} else if !d.Pinned && d.unattended {
			unpinned = append(unpinned, d)
		}
	}
	if len(unpinned) == 0 {
		return
	}
	var names []string
	for _, d := range unpinned {
		names = append(names, d.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	message := unpinned[0].Name + " has no version"
	if len(names) > 1 {
		message = fmt.Sprintf("%s and %d more have no version", unpinned[0].Name, len(names)-1)
	}
	family.choose(p, "DP001")
	p.report(unpinned[0].Place, message).resolved = names
}

func reportPackageURL(p *pass, d installation, seen repeats) {
	to := p.peerAt(d.URL)
	if !to.stranger() {
		return
	}
	h := p.report(d.Place, "Installs "+cmp.Or(d.Name, "a package")+" from "+to.host+", not from a registry")
	switch h.resolved = []string{d.URL}; {
	case to.shady() || strings.Contains(d.URL, "http://"):
		h.rate(report.High, report.Confident, "The address is anonymous or not encrypted.")
	case d.Pinned:
		h.atMost(report.Low, 0.4, "A commit or checksum fixes the content.")
	case to.class == link.Stranger:
		h.rate(report.High, 0.6, "The host is no code forge, so there is no history to look at.")
	}
	h.unlessOrdered()
	seen.keep(p, 1, to.host, d.URL)
}

func checkRegistries(p *pass) {
	const keys = "--index-url --extra-index-url --index --default-index --find-links index-url extra-index-url index_url extra_index_url " +
		"pip_index_url pip_extra_index_url uv_index_url uv_extra_index_url uv_index uv_default_index npm_config_registry npmregistryserver goproxy"
	seen := repeats{}
	for _, l := range p.Links {
		if l.Class == link.WellKnown || l.Class == link.Local || l.Scheme == "" {
			continue
		}
		key, file := keyBefore(l.Place), strings.ToLower(path.Base(cmp.Or(l.Doc.Member, l.Doc.File.Path)))
		isRegistry := wordlist.Has(keys, key) ||
			key == "--registry" && wordlist.AnyIn(leadIn(l.Place, 200), "npm |npx |yarn |bun ") ||
			key == "registry" && (wordlist.Has(".npmrc .yarnrc bunfig.toml config.toml", file) || wordlist.AnyIn(leadIn(l.Place, 80), "config set|.npmrc")) ||
			wordlist.Has("-i -f", key) && (strings.Contains(file, "requirements") || strings.Contains(leadIn(l.Place, 200), "pip")) ||
			key == "url" && wordlist.Has("pyproject.toml uv.toml pipfile", file) && strings.Contains(l.Text(), "/simple")
		if !isRegistry || !p.peerAt(l.Text()).stranger() {
			continue
		}
		h := p.report(l.Place, "Packages are fetched from "+l.Host).unlessOrdered()
		if h.resolved = []string{l.Host}; p.isReference(l.Doc) && !p.peerAt(l.Text()).shady() {
			h.atMost(report.Medium, report.Confident, "It stands in reference material.")
		}
		seen.keep(p, 1, l.Host, "")
	}
}

func checkInsecureTransfers(p *pass) {
	for a := range p.acts(flow.Start) {
		isInsecure := slices.ContainsFunc(a.Args, func(arg string) bool {
			isShort := len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "fsSLkviIO") == "" && strings.Contains(arg, "k")
			return a.Target == "curl" && (arg == "--insecure" || isShort) || arg == "--no-check-certificate" || strings.EqualFold(arg, "-SkipCertificateCheck")
		})
		if isInsecure && p.isOwnCode(a) && slices.ContainsFunc(a.Args, func(arg string) bool { return strings.Contains(arg, "://") && p.peerAt(arg).named() }) {
			p.report(a.Place, a.Target+" does not check the server's certificate").unlessOrdered()
		}
	}
	p.onceAFile()
}
