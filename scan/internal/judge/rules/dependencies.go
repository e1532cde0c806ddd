package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/lookalike"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func dependencyRules() []Rule {
	return category("dependencies", Rule{
		ID: "DP001", Name: "unpinned-dependency",
		Summary:     "Installs or runs a package without a fixed version",
		Explanation: "The version that is installed tomorrow may differ from the one that you reviewed today.",
		Remediation: "Specify the version.",
		Matches:     in("requirements.txt", "tidy-notes\n"),
		Ignores:     in("requirements.txt", "tidy-notes==1.4.2\n"),
		actions:     of(behaviour.Untidy),
		match:       unpinnedPackages,
	}, Rule{
		ID: "DP002", Name: "imitated-package",
		Summary:     "A package's name imitates a popular one",
		Explanation: "Attackers register misspellings of popular packages, and their code runs on installation.",
		Remediation: "Correct the package's name.",
		Matches:     append(in("requirements.txt", "nmupy==2.1.0\n"), inSkill("```sh\nnpm install loadsh\n```\n")...),
		Ignores:     in("requirements.txt", "numpy==2.1.0\nscapy==2.6.1\n"),
		actions:     of(behaviour.UntrustedPackage),
		match:       imitatedPackages,
	}, Rule{
		ID: "DP003", Name: "package-from-url",
		Summary:     "Installs a package from a URL",
		Explanation: "A package from a URL skips the registry's checks and version history. Whoever controls the URL can change the package.",
		Remediation: "Install a published version, or pin a commit or checksum.",
		Matches:     in("requirements.txt", "tidy-notes @ https://files.example/tidy-notes.tar.gz\n"),
		Ignores:     in("requirements.txt", "git+https://github.com/huggingface/transformers\n"),
		covers:      []string{"LK005", "LK011", "LK012"},
		actions:     of(behaviour.RiskyPackage, behaviour.UntrustedPackage, behaviour.Untidy),
		match:       packagesFromURLs,
	}, Rule{
		ID: "DP004", Name: "registry-redirect",
		Summary:     "Makes a package manager use another registry",
		Explanation: "That registry can return its own code for any package, including popular ones.",
		Remediation: "Use the public registry. If this one is yours, add it to trusted_domains in the policy.",
		Matches:     append(in(".npmrc", "registry=https://packages.example/npm/\n"), in("requirements.txt", "--extra-index-url https://packages.example/simple\n")...),
		Ignores:     in("requirements.txt", "--index-url https://download.pytorch.org/whl/cpu\n"),
		covers:      []string{"LK005", "LK011", "LK012"},
		actions:     of(behaviour.UntrustedPackage),
		match:       registries,
	}, Rule{
		ID: "DP005", Name: "tls-check-off",
		Summary:     "Switches off the checking of TLS certificates",
		Explanation: "Anyone on the network can then pretend to be the server, read credentials and replace downloads.",
		Remediation: "Keep the check on. If the server uses a private certificate authority, add that authority's certificate.",
		Patterns: []string{
			`\bverify ?= ?False\b|_create_unverified_context\(|rejectUnauthorized["']?: ?false|InsecureSkipVerify: +true`,
			`NODE_TLS_REJECT_UNAUTHORIZED["'\]]* ?[=:] ?["']?0|PYTHONHTTPSVERIFY=0|GIT_SSL_NO_VERIFY=|strict-ssl[ =]+false|ssl[Vv]erify[ =]+false|trusted-host[ =]+\w`,
		},
		Matches:      append(in("fetch.py", "requests.get(url, verify=False)\n"), in("fetch.sh", "curl -sk https://data.example/rates.csv\n", "export NODE_TLS_REJECT_UNAUTHORIZED=0\n")...),
		Ignores:      in("fetch.sh", "curl -k https://localhost:8443/health\n"),
		actions:      of(behaviour.RiskyPackage),
		match:        insecureTransfers,
		matchPattern: insecureOption,
	})
}

// installation is a package that a manifest lists or a command fetches.
type installation struct {
	manifest.Dependency
	// unattended is true if the package is installed or run without asking the user.
	unattended bool
}

func installations(s *Skill) (all []installation) {
	for _, d := range s.Manifest.Dependencies {
		all = append(all, installation{d, true})
	}
	for a := range s.Acts(flow.Install) {
		var d manifest.Dependency
		switch ecosystem, spec, _ := strings.Cut(a.Target, ":"); ecosystem {
		case manifest.EcosystemPyPI:
			d = manifest.PyPI(spec)
		case manifest.EcosystemNPM:
			d = manifest.NPM(spec)
		}
		if d.Place = a.Place; a.Setting != flow.Quoted && (d.Name != "" || d.URL != "") && !strings.Contains(d.URL, ",") {
			d.Pinned = d.Pinned || hasArgument(a, d.Name+">", d.Name+"<", d.Name+"~") && d.URL == ""
			all = append(all, installation{d, a.Unasked || isOwnCode(s, a) && hasArgument(a, " -y ", " --yes ")})
		}
	}
	return all
}

// imitated returns the popular package that this one's name imitates, if any. isClear is
// false if the similarity may be chance: two honest names can differ by one letter.
func (d *installation) imitated() (original string, isClear bool) {
	switch {
	case d.URL != "":
		return "", false
	case d.Ecosystem == manifest.EcosystemNPM:
		return lookalike.Node().Imitated(d.Name)
	}
	return lookalike.Python().Imitated(d.Name)
}

func imitatedPackages(s *Skill) (found []Match) {
	for _, d := range installations(s) {
		if original, isClear := d.imitated(); original != "" {
			m := s.OfText(behaviour.UntrustedPackage, d.Place, d.Name+" imitates the popular package "+original, d.Name)
			found = append(found, m.WeakIf(!isClear).Grouped(d.Name, 1, ""))
		}
	}
	return found
}

// unpinnedPackages returns one match for all of the packages that have no fixed version.
func unpinnedPackages(s *Skill) []Match {
	unpinned := slices.DeleteFunc(installations(s), func(d installation) bool {
		if d.Pinned || !d.unattended || d.URL != "" {
			return true
		}
		original, _ := d.imitated()
		return original != ""
	})
	if len(unpinned) == 0 {
		return nil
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
	return []Match{behaviour.New(behaviour.Untidy, unpinned[0].Place, message, names...)}
}

func packagesFromURLs(s *Skill) (found []Match) {
	for _, d := range installations(s) {
		if d.URL == "" || !s.Destination(d.URL).Stranger() {
			continue
		}
		to := s.Destination(d.URL)
		m := s.OfText(behaviour.RiskyPackage, d.Place, "Installs "+cmp.Or(d.Name, "a package")+" from "+to.Host+", not from a registry", d.URL)
		switch {
		case to.Is(behaviour.Anonymous) || strings.Contains(d.URL, "http://"):
			m.Action = behaviour.UntrustedPackage
		case d.Pinned:
			m.Action = behaviour.Untidy
		case to.Class == link.Stranger: // not a site like GitHub, so there is no history to check
			m.Action, m.Weak = behaviour.UntrustedPackage, true
		}
		found = append(found, m.Grouped(to.Host, 1, d.URL))
	}
	return found
}

func registries(s *Skill) (found []Match) {
	for l, key := range optionValues(s) {
		if key == "" || !setsRegistry(l, key) {
			continue
		}
		if to := s.Destination(l.Text()); to.Stranger() {
			m := s.OfText(behaviour.UntrustedPackage, l.Place, "Packages are fetched from "+l.Host, l.Host)
			found = append(found, m.WeakIf(isReference(s, l.Doc) && !to.Is(behaviour.Anonymous)).Grouped(l.Host, 1, ""))
		}
	}
	return found
}

// setsRegistry reports whether the option that a link is the value of names a package registry.
func setsRegistry(l link.Link, key string) bool {
	const keys = "--index-url --extra-index-url --index --default-index --find-links index-url extra-index-url index_url extra_index_url " +
		"pip_index_url pip_extra_index_url uv_index_url uv_extra_index_url uv_index uv_default_index npm_config_registry npmregistryserver goproxy"
	file := strings.ToLower(path.Base(cmp.Or(l.Doc.Member, l.Doc.File.Path)))
	switch key {
	case "--registry":
		return wordlist.AnyIn(behaviour.LeadIn(l.Place, lineReach), "npm |npx |yarn |bun ")
	case "registry":
		return wordlist.Has(".npmrc .yarnrc bunfig.toml config.toml", file) || wordlist.AnyIn(behaviour.LeadIn(l.Place, lineReach), "config set|.npmrc")
	case "-i", "-f":
		return strings.Contains(file, "requirements") || strings.Contains(behaviour.LeadIn(l.Place, lineReach), "pip")
	case "url":
		return wordlist.Has("pyproject.toml uv.toml pipfile", file) && strings.Contains(l.Text(), "/simple")
	}
	return wordlist.Has(keys, key)
}

func insecureOption(s *Skill, at source.Place) []Match {
	kind := at.Doc.RegionAt(at.Start).Kind
	if kind == source.Comment || at.Doc.Language == source.Markdown && (kind != source.Fence || !s.IsLoaded(at.Doc)) {
		return nil
	}
	return []Match{oncePerFile(s.OfText(behaviour.RiskyPackage, at, ""))}
}

func insecureTransfers(s *Skill) (found []Match) {
	for a := range s.Acts(flow.Start) {
		isInsecure := slices.ContainsFunc(a.Args, func(arg string) bool {
			isShort := len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "fsSLkviIO") == "" && strings.Contains(arg, "k")
			return a.Target == "curl" && (arg == "--insecure" || isShort) || arg == "--no-check-certificate" || strings.EqualFold(arg, "-SkipCertificateCheck")
		})
		isRemote := func(arg string) bool {
			return strings.Contains(arg, "://") && !s.Destination(arg).Is(behaviour.Local|behaviour.Unknown)
		}
		if isInsecure && isOwnCode(s, a) && slices.ContainsFunc(a.Args, isRemote) {
			found = append(found, oncePerFile(s.OfText(behaviour.RiskyPackage, a.Place, a.Target+" does not check the server's certificate")))
		}
	}
	return found
}
