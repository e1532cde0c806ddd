package policy

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// Version is the version of the file's format, and what a file that names none is read as.
const Version = 1

// Parse reads a policy. Nil data, for a file that does not exist, gives the defaults.
// readFile reads the files under extend and signers. An error starts with the name and the line.
func Parse(name string, data []byte, readFile ReadFile) (*Policy, error) {
	p := parser{policy: &Policy{content: &content{profiles: map[string]*scan.Profile{}}}, readFile: readFile, chain: []string{filepath.Base(name)}}
	if data != nil {
		p.policy.Digest = digestOf(textfile.Decode(data))
	}
	if err := p.parse(name, data); err != nil {
		return nil, err
	}
	return p.policy, nil
}

// parser reads one file into a policy.
type parser struct {
	reader
	policy   *Policy
	readFile ReadFile
	// chain lists the first file, the file that it extends, and so on up to this one.
	chain []string
	// extendLine is the line of the first file's extend key.
	extendLine int
	// ruleIDs maps a rule's ID or name, in lower case, to its ID.
	ruleIDs map[string]string
	// afterwards runs once every custom rule is known.
	afterwards []func()
}

func (p *parser) parse(name string, data []byte) error {
	const aliasedNodes = 1_000_000
	p.budget = len(data) + aliasedNodes
	var root *yaml.Node
	if root, p.fault = load(textfile.Decode(data)); root != nil {
		p.document(root)
	}
	if p.fault != nil {
		return fmt.Errorf("%s:%d: %s", name, p.fault.line, p.fault.cause)
	}
	return nil
}

func (p *parser) document(root *yaml.Node) {
	// Check the version first: a newer version is the real cause of any unknown key.
	p.pairs(root, "the policy", func(key, value *yaml.Node) {
		if key.Value == "version" && p.text(value, "version") != strconv.Itoa(Version) {
			p.failf(value, "this skillscan reads version %d of the policy, not %q", Version, value.Value)
		}
	})
	p.pairs(root, "the policy", func(key, value *yaml.Node) {
		if key.Value == "extend" {
			p.extendLine = p.lineInFirstFile(key.Line)
			p.texts(value, "extend", p.extend)
		}
	})
	top := &section{}
	p.policy.topLevels, p.policy.sections = append(p.policy.topLevels, len(p.policy.sections)), append(p.policy.sections, top)
	p.fields(root, "the policy", append([]field{
		{"version", func(*yaml.Node) {}},
		{"extend", func(*yaml.Node) {}},
		{"exclude", func(n *yaml.Node) {
			p.texts(n, "exclude", func(glob string) error { return p.policy.excludes.add(glob, 0) })
		}},
		{"skills", func(n *yaml.Node) {
			for _, item := range p.items(n) {
				p.section(item)
			}
		}},
	}, p.settings(top)...))
	for _, finish := range p.afterwards {
		finish()
	}
}

func (p *parser) section(n *yaml.Node) {
	s, number, matched := &section{line: p.lineInFirstFile(n.Line)}, len(p.policy.sections), false
	p.policy.sections = append(p.policy.sections, s)
	p.fields(n, "an entry of skills", append([]field{
		{"match", func(n *yaml.Node) {
			p.texts(n, "match", func(glob string) error {
				matched = true
				if err := s.globs.add(glob, number); err != nil {
					return err
				}
				return p.policy.matches.add(glob, number)
			})
		}},
		{"inherit", func(n *yaml.Node) { s.standalone = !p.boolean(n, "inherit") }},
		{"exclude", func(n *yaml.Node) { s.excluded = p.boolean(n, "exclude, in an entry of skills,") }},
		{"digest", func(n *yaml.Node) {
			s.digest = strings.ToLower(p.text(n, "digest"))
			if sum, ok := strings.CutPrefix(s.digest, "sha256:"); !ok || len(sum) != 64 || strings.Trim(sum, "0123456789abcdef") != "" {
				p.failf(n, "digest must be sha256: and 64 hexadecimal digits, as in the JSON report")
			}
		}},
	}, p.settings(s)...))
	if !matched {
		p.failf(n, "an entry of skills needs match: the glob of the skills that it is for")
	}
}

// settings are the keys that the top level and the entries of skills share.
func (p *parser) settings(s *section) []field {
	return []field{
		{"fail_on", func(n *yaml.Node) {
			s.failOn = report.FailOn(p.choice(n, "fail_on", "block", "caution", "any", "never"))
		}},
		{"trusted_domains", func(n *yaml.Node) { p.texts(n, "trusted_domains", s.trust) }},
		{"harmful_terms", func(n *yaml.Node) {
			p.texts(n, "harmful_terms", func(term string) error {
				s.terms = append(s.terms, term)
				return nil
			})
		}},
		{"rules", func(n *yaml.Node) { p.afterwards = append(p.afterwards, func() { s.levels = p.levels(n) }) }},
		{"custom_rules", func(n *yaml.Node) {
			for _, item := range p.items(n) {
				s.custom = append(s.custom, p.customRule(item))
			}
		}},
		{"limits", func(n *yaml.Node) { s.limits = p.limits(n) }},
		{"allow", func(n *yaml.Node) { p.allow(s, n) }},
		{"signers", func(n *yaml.Node) {
			p.texts(n, "signers", func(written string) error { return p.addSigner(s, written) })
		}},
	}
}

func (s *section) trust(written string) error {
	domain := strings.TrimPrefix(canonical(report.Host, written), "*.")
	_, err := netip.ParseAddr(domain)
	if err != nil && (!isWord(domain, ".-_") || slices.Contains(strings.Split(domain, "."), "")) {
		return fmt.Errorf("%q is not a domain: write it as example.com, with no scheme, port or path", written)
	}
	s.domains = append(s.domains, domain)
	return nil
}

func isWord(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(punctuation, r)
	})
}

func (p *parser) knownRules() map[string]string {
	if p.ruleIDs == nil {
		p.ruleIDs = map[string]string{}
		for _, rule := range scan.Rules() {
			p.ruleIDs[strings.ToLower(rule.ID)], p.ruleIDs[rule.Name] = rule.ID, rule.ID
		}
	}
	return p.ruleIDs
}

// fixed reports whether an ID or name is that of a rule which runs outside the scan, and so has no level.
func fixed(name string) bool {
	return view.FromReview(strings.ToUpper(name)) || view.FromLookup(strings.ToUpper(name)) ||
		slices.ContainsFunc(Rules(), func(r report.Rule) bool { return strings.EqualFold(r.ID, name) || r.Name == name })
}

func (p *parser) levels(n *yaml.Node) map[string]level {
	levels := map[string]level{}
	p.pairs(n, "rules", func(key, value *yaml.Node) {
		switch id := p.knownRules()[strings.ToLower(key.Value)]; {
		case id == "" && scan.IsRetired(key.Value):
			p.policy.Notes = append(p.policy.Notes, "The policy sets the rule "+key.Value+", which no longer exists. You can remove that line.")
		case id == "" && (fixed(key.Value) || slices.Contains([]string{"PL0", "RM0", "SG0"}, strings.ToUpper(key.Value[:min(3, len(key.Value))]))):
			p.failf(key, "the rule %s cannot be changed: accept its findings in the baseline", key.Value)
		case id == "":
			p.failf(key, "no rule is called %q: `skillscan rules` lists them", key.Value)
		case levels[id] != "":
			p.failf(key, "the rule %s is set twice", id)
		default:
			levels[id] = level(strings.ToUpper(p.choice(value, key.Value, "off", "low", "medium", "high", "critical", "default")))
		}
	})
	return levels
}

func (p *parser) customRule(n *yaml.Node) scan.Rule {
	rule := scan.Rule{
		Category:    "custom",
		Explanation: "The repository's policy defines this rule.",
		Remediation: "Change the text so that the rule no longer matches.",
	}
	prose := func(key string, into *string) field {
		return field{key, func(n *yaml.Node) { *into = strings.Join(strings.Fields(p.text(n, key)), " ") }}
	}
	p.fields(n, "a custom rule", []field{
		{"id", func(n *yaml.Node) { rule.ID = p.newRuleName(n, "id") }},
		{"name", func(n *yaml.Node) { rule.Name = p.newRuleName(n, "name") }},
		{"severity", func(n *yaml.Node) {
			rule.Severity = report.Severity(strings.ToUpper(p.choice(n, "severity", "low", "medium", "high", "critical")))
		}},
		{"confidence", func(n *yaml.Node) {
			rule.Confidence, _ = strconv.ParseFloat(p.text(n, "confidence"), 64)
			if valid := rule.Confidence > 0 && rule.Confidence <= 1; !valid {
				p.failf(n, "confidence must be a number above 0 and at most 1, such as 0.8")
			}
		}},
		{"pattern", func(n *yaml.Node) {
			p.texts(n, "pattern", func(pattern string) error {
				pattern = strings.TrimSuffix(pattern, "\n") // as a block scalar ends
				rule.Patterns = append(rule.Patterns, pattern)
				return checkPattern(pattern)
			})
		}},
		prose("summary", &rule.Summary), prose("explanation", &rule.Explanation), prose("remediation", &rule.Remediation),
	})
	if rule.ID == "" || rule.Severity == "" || rule.Summary == "" || len(rule.Patterns) == 0 {
		p.failf(n, "a custom rule needs id, severity, summary and pattern")
	}
	p.knownRules()[strings.ToLower(rule.ID)] = rule.ID
	if rule.Name != "" {
		p.knownRules()[strings.ToLower(rule.Name)] = rule.ID
	}
	return rule
}

func (p *parser) newRuleName(n *yaml.Node, key string) string {
	const longest = 64
	name := p.text(n, key)
	switch {
	case !isWord(name, "-_") || len(name) > longest:
		p.failf(n, "%s must be at most %d letters, digits, hyphens and underscores", key, longest)
	case p.knownRules()[strings.ToLower(name)] != "" || fixed(name):
		p.failf(n, "%q is taken by another rule", name)
	}
	return name
}

func checkPattern(pattern string) error {
	if strings.Contains(pattern, "\n") {
		return errors.New("it has a line break, but is matched within one line")
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return fmt.Errorf("%s (the syntax is RE2's)", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return nil
}

func (p *parser) limits(n *yaml.Node) (limits scan.Limits) {
	count := func(key string, into *int) field {
		return field{key, func(n *yaml.Node) {
			number, err := strconv.ParseInt(strings.ReplaceAll(p.text(n, key), "_", ""), 10, 32)
			if *into = int(number); err != nil || number < 1 {
				p.failf(n, "%s must be a whole number from 1 to %d", key, math.MaxInt32)
			}
		}}
	}
	size := func(key string, into *int64) field {
		return field{key, func(n *yaml.Node) {
			if *into = parseSize(p.text(n, key)); *into == 0 {
				p.failf(n, "%s must be a size from 1 byte to 1 TiB, such as 64 MiB", key)
			}
		}}
	}
	p.fields(n, "limits", []field{
		size("file_size", &limits.FileSize), count("files", &limits.Files), count("nesting", &limits.Nesting),
		size("expansion", &limits.Expansion), count("findings", &limits.Findings),
	})
	return limits
}

// parseSize returns the bytes in a size such as "64 MiB", or 0 if it is none.
func parseSize(text string) int64 {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	units := map[string]float64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * units[strings.ToLower(text[len(digits):])]; err == nil && size >= 1 && size <= 1<<40 {
		return int64(size)
	}
	return 0
}

func (p *parser) allow(s *section, n *yaml.Node) {
	s.allowed = map[report.CapabilityKind]*allowance{}
	fields := make([]field, len(privileges))
	for i, privilege := range privileges {
		fields[i] = field{privilege.key, func(n *yaml.Node) {
			list := &allowance{}
			s.allowed[privilege.kind] = list
			p.texts(n, privilege.key, func(entry string) error {
				if privilege.kind == report.Host && strings.Contains(entry, "://") {
					return fmt.Errorf("%q is a URL: write the host alone", entry)
				}
				list.add(privilege.kind, entry)
				return nil
			})
		}}
	}
	p.fields(n, "allow", append(fields, field{"for", func(n *yaml.Node) {
		for _, item := range p.items(n) {
			s.allowedFor = append(s.allowedFor, report.Kind(p.choice(item, "for", "skill", "plugin", "project")))
		}
	}}))
}
