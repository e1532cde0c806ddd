package manifest

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Dependency is a package that gets installed. It has a Name, a URL or both.
type Dependency struct {
	source.Place
	// Ecosystem is OSV's name for the registry. It is empty for a plain download.
	Ecosystem, Name string
	// Version is set if exactly one is asked for.
	Version string
	// URL is where it comes from, if not from the registry.
	URL string
	// Pinned says that a version, a range, a commit or a checksum narrows what is installed.
	Pinned bool
}

// The ecosystems.
const (
	EcosystemPyPI = "PyPI"
	EcosystemNPM  = "npm"
	EcosystemGo   = "Go"
)

// PyPI reads a requirement as pip takes it. It returns nothing for a local path.
func PyPI(requirement string) Dependency {
	d := Dependency{Ecosystem: EcosystemPyPI}
	requirement, _, _ = strings.Cut(strings.TrimSpace(requirement), ";")
	if before, _, isURL := strings.Cut(requirement, "://"); isURL {
		name, _, isNamed := strings.Cut(before, "@")
		if d.URL = requirement; isNamed {
			d.Name, d.URL = PyPI(name).Name, strings.TrimSpace(requirement[len(name)+1:])
		}
		d.Pinned = namesCommit(d.URL)
		return d
	}
	rest := strings.TrimLeft(requirement, nameBytes)
	name := requirement[:len(requirement)-len(rest)]
	if _, after, hasExtras := strings.Cut(rest, "]"); hasExtras {
		rest = after
	}
	rest = strings.Trim(rest, " ()")
	if !isName(name) || rest != "" && strings.IndexByte("<>=!~@", rest[0]) < 0 || strings.HasSuffix(name, ".whl") || strings.HasSuffix(name, ".gz") {
		return Dependency{}
	}
	d.Name, d.Pinned = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", "-"), ".", "-"), rest != "" && rest != "@latest"
	if version, isExact := strings.CutPrefix(rest, "=="); isExact {
		d.Version = exact(strings.TrimSpace(version))
	}
	return d
}

// NPM reads a package as npm takes it on the command line. It returns nothing for a local path.
func NPM(spec string) Dependency {
	scope := len(spec) - len(strings.TrimPrefix(spec, "@"))
	name, version, _ := strings.Cut(spec[scope:], "@")
	if scope == 0 && strings.ContainsAny(name, ":/") || strings.HasPrefix(spec, "git@") {
		return npmVersion("", spec)
	}
	if !isName(strings.Replace(name, "/", "", scope)) {
		return Dependency{}
	}
	return npmVersion(spec[:scope]+name, version)
}

// npmVersion reads an entry of package.json.
func npmVersion(name, version string) Dependency {
	d := Dependency{Ecosystem: EcosystemNPM, Name: name}
	protocol, rest, _ := strings.Cut(version, ":")
	switch {
	case protocol == "npm" && !strings.Contains(rest, "npm:"):
		return NPM(rest)
	case wordlist.Has("file link workspace catalog portal jsr", protocol) || strings.IndexAny(version, "./~$") == 0 && strings.Contains(version, "/") || version == ".":
		return Dependency{}
	case protocol == "github":
		d.URL = "https://github.com/" + rest
	case rest != "":
		d.URL = version
	case strings.Contains(version, "/"):
		d.URL = "https://github.com/" + version
	default:
		d.Version, d.Pinned = exact(version), strings.ContainsAny(version, "0123456789")
		return d
	}
	d.Pinned = namesCommit(d.URL)
	return d
}

// Go reads a module as go install takes it.
func Go(spec string) Dependency {
	name, version, _ := strings.Cut(spec, "@")
	if !isName(strings.ReplaceAll(name, "/", "")) || !strings.Contains(name, "/") {
		return Dependency{}
	}
	version = exact(strings.TrimPrefix(version, "v"))
	return Dependency{Ecosystem: EcosystemGo, Name: name, Version: version, Pinned: version != ""}
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

func isName(name string) bool {
	return name != "" && name[0] != '.' && name[0] != '-' && strings.Trim(name, nameBytes) == ""
}

func exact(version string) string {
	if isName(version) && version[0]-'0' < 10 && strings.Contains(version, ".") && !strings.Contains(version, ".x") {
		return version
	}
	return ""
}

// namesCommit reports whether a URL ends its path with a full commit hash, or carries a checksum.
func namesCommit(url string) bool {
	for part := range strings.FieldsFuncSeq(url, func(r rune) bool { return strings.ContainsRune("@#=", r) }) {
		if len(part) >= 40 && strings.Trim(part, "0123456789abcdef") == "" {
			return true
		}
	}
	return false
}

func (r *reader) depend(at *node, d Dependency) {
	if (d.Name != "" || d.URL != "") && r.hasRoom() {
		d.Place = r.place(at.Span)
		r.Dependencies = append(r.Dependencies, d)
	}
}

func (r *reader) packageJSON(root *node) {
	for _, section := range root.all() {
		for _, f := range section.fields {
			switch section.key {
			case "scripts":
				if wordlist.Has("preinstall install postinstall preprepare prepare postprepare prepublish dependencies", f.key) {
					r.run(OnInstall, f.key+" script", f.Span, f.text)
				}
			case "dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions":
				if f.scalar {
					r.depend(f.node, npmVersion(f.key, f.text))
				}
			}
		}
	}
}

func (r *reader) requirements() {
	for line := range lines(r.doc.Text, source.Span{End: len(r.doc.Text)}) {
		text, _, _ := strings.Cut(line.In(r.doc.Text), " #")
		text, _, _ = strings.Cut(strings.TrimSuffix(text, `\`), " --")
		if text = strings.TrimPrefix(strings.TrimPrefix(text, "-e "), "--editable "); text != "" && text[0] != '-' && text[0] != '#' {
			r.depend(&node{Span: line}, PyPI(text))
		}
	}
}

func (r *reader) pyproject(root *node) {
	project, tool := root.get("project"), root.get("tool")
	for _, list := range [...]*node{
		project.get("dependencies"), project.get("optional-dependencies"), root.get("dependency-groups"), tool.get("uv").get("dev-dependencies"),
	} {
		r.requirementList(list)
	}
	for _, f := range append(tool.get("poetry").get("dependencies").all(), tool.get("uv").get("sources").all()...) {
		d := PyPI(f.key)
		d.URL = f.get("git").String() + f.get("url").String()
		d.Pinned = d.URL == "" && f.text != "*" || namesCommit(f.get("rev").String())
		if f.key != "python" && (f.scalar || d.URL != "") {
			r.depend(f.node, d)
		}
	}
}

func (r *reader) requirementList(list *node) {
	for _, n := range list.scalars() {
		r.depend(n, PyPI(n.text))
	}
}

// listAfter reads the list of requirements that a Python file assigns to a name.
// The list may stand in a comment, as it does in a script's inline metadata.
func (r *reader) listAfter(name string) {
	_, after, found := strings.Cut(r.doc.Text, name)
	list := strings.TrimLeft(after, " =")
	if !found || !strings.HasPrefix(list, "[") {
		return
	}
	const longest = 8 << 10
	start := len(r.doc.Text) - len(list)
	uncommented := strings.ReplaceAll(list[:min(len(list), longest)], "\n#", "\n ")
	for _, n := range (&parser{text: uncommented}).value(0).scalars() {
		if quote := uncommented[n.Start-1]; quote == '"' || quote == '\'' {
			r.depend(&node{Span: n.Shift(start)}, PyPI(n.text))
		}
	}
}
