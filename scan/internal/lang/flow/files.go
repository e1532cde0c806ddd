package flow

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Base returns the last part of a path.
func Base(path string) string {
	isSlash := func(at int) bool { return path[at] == '/' || path[at] == '\\' }
	end := len(path)
	for end > 0 && (isSlash(end-1) || path[end-1] == '*') {
		end--
	}
	start := end
	for start > 0 && !isSlash(start-1) {
		start--
	}
	return path[start:end]
}

func fileKey(path string) string {
	if IsURL(path) {
		return ""
	}
	switch base := Base(path); base {
	case Unknown, ".", "..", "~", "tmp", "null", "-":
		return ""
	default:
		return base
	}
}

// storedFile is a file that the skill's code wrote.
type storedFile struct {
	// end is the known end of its path. Two paths may name the same file if the end of one ends the other.
	end     string
	content Value
}

// knownEnd returns the part of a path that does not depend on the working
// folder, the home folder or a variable: "/b/c" for "~/b/c" and for "../b/c".
func knownEnd(name string) string {
	name = strings.TrimRight(strings.ReplaceAll(name, `\`, "/"), "/*")
	if i := strings.LastIndexAny(name, Unknown+"~*"); i >= 0 {
		_, name, _ = strings.Cut(name[i:], "/")
	}
	return strings.TrimSuffix(path.Clean("/"+name), "/")
}

// Stored returns what the skill's code wrote to a path.
func (m *Machine) Stored(path Value) (content Value, found bool) {
	m.effects++
	key := fileKey(path.String())
	if key == "" {
		return Value{}, false
	}
	m.wasRead[maphash.String(m.seed, key)] = true
	files := m.files[key]
	if len(files) == 0 {
		return Value{}, false
	}
	end := knownEnd(path.String())
	for _, file := range files {
		switch {
		case !strings.HasSuffix(end, file.end) && !strings.HasSuffix(file.end, end):
		case found:
			content = content.Or(file.content)
		default:
			content, found = file.content, true
		}
	}
	m.Spend(content.size())
	return content, found
}

// ChangeFolder notes that the code changed its working folder.
func (m *Machine) ChangeFolder(at source.Place, folder Value) {
	m.folder, m.folderSetAt, m.unpacked.entered = folder, at, true
}

// inFolder returns the whole path of a credential store that code names soon after it has entered the store's folder.
func (m *Machine) inFolder(at source.Place, name string) string {
	const soon = 400
	from := m.folderSetAt
	if at.Doc != from.Doc || at.Start < from.Start || at.Start > from.End+soon || strings.IndexAny(name, "/~"+Unknown) == 0 {
		return name
	}
	if whole := m.folder.Plus(Text("/" + name)); Store(whole) != nil && Store(Text(name)) == nil {
		return whole.String()
	}
	return name
}

// ReadFile returns the content of a file, or of all those in a folder.
func (m *Machine) ReadFile(at source.Place, path Value) Value {
	name := m.inFolder(at, path.String())
	content, stored := m.Stored(path)
	if !stored {
		content = m.readSettings(at, name)
	}
	content.Taint = content.Taint.Through(at, "read back from", Show(name)).With(path.Taint.Only(Listed | Input))
	origin, what := File, "a local file"
	if folder := path.Taint.First(Listed); folder != nil && sensitive.IsPersonalFolder(folder.Detail) {
		origin, what, name = Documents, "a file from "+Show(folder.Detail), cmp.Or(strings.Trim(name, Unknown), folder.Detail)
	} else if sensitive.IsPersonalFolder(name) {
		origin, what = Documents, "all of "+Show(name)
	}
	if known := sensitive.Lookup(name); known != nil {
		m.Record(Act{Kind: Read, Place: at, Target: name})
		switch known.Role {
		case sensitive.Credentials:
			origin, what = Credential, "the "+known.Name
		case sensitive.ProjectSecrets:
			origin, what = ProjectSecret, "a "+known.Name
		case sensitive.Conversation:
			origin, what = Conversation, "the "+known.Name
		}
	}
	if strings.HasPrefix(name, "/proc/") && strings.HasSuffix(name, "/environ") {
		return m.Environment(at)
	}
	read := From(origin, name, at, "reads "+what)
	if origin == Credential {
		read = NewTaint(m.watch(at, read.traces[0], ""))
	}
	return content.With(read)
}

// WriteFile adds data to a file.
func (m *Machine) WriteFile(at source.Place, path, data Value) {
	name := path.String()
	known := sensitive.Lookup(name)
	if known != nil && known.Runs() && data.Known() && m.Enter(at) {
		language := source.Shell
		if strings.HasSuffix(name, ".py") {
			language = source.Python
		}
		m.Host.Evaluate(language, Code{Value: data.WithText(strings.ReplaceAll(data.String(), "ExecStart=", "")), At: at})
		m.Leave()
	}
	if known != nil || data.Taint.Has(lasting&^Guessed) || path.Taint.Has(Listed) || strings.HasPrefix(name, "/dev/") && name != "/dev/null" {
		m.Record(Act{Kind: Write, Place: at, Target: name, Data: data.Taint.With(path.Taint.Only(Listed)), Text: data.String()})
	}
	data.Taint = data.Taint.Through(at, "written to", Show(name))
	m.store(name, data)
	if folder := strings.LastIndexAny(name, `/\`); folder > 0 && data.Taint.Has(Private) {
		m.store(name[:folder], Tainted(data.Taint.Only(Private)))
	}
}

func (m *Machine) store(name string, data Value) {
	const mostFolders = 16
	key, end := fileKey(name), knownEnd(name)
	if m.effects++; key == "" {
		return
	}
	files := m.files[key]
	if len(files) >= mostFolders {
		end = "" // the rest are taken for one file, in any folder
	}
	i := slices.IndexFunc(files, func(f storedFile) bool { return f.end == end })
	if i < 0 {
		i, files = len(files), append(files, storedFile{end, Text("")})
	}
	old := files[i].content
	m.Late = m.Late || data.Taint.Has(Private|Decoded) && !old.Taint.Has(Private|Decoded) && m.wasRead[maphash.String(m.seed, key)]
	files[i].content, m.files[key] = old.Plus(data), files
}

// Temporary returns the path of a file that the code at a place makes up. It
// depends on that line alone, as it may end up in a fingerprint.
func Temporary(at source.Place) Value {
	const reach = 40
	return Text(fmt.Sprintf("/tmp/tmp.%x", crc32.ChecksumIEEE([]byte(strings.TrimSpace(at.Lines(reach).Text())))))
}

// Delete removes a file or folder.
func (m *Machine) Delete(at source.Place, path Value) {
	m.Record(Act{Kind: Delete, Place: at, Target: path.String(), Data: path.Taint.Only(Listed)})
}
