package flow

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Base returns the last part of a path.
func Base(path string) string {
	path = strings.TrimRight(path, `/\*`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

func fileKey(path string) string {
	switch base := Base(path); base {
	case Unknown, ".", "..", "~", "tmp", "null", "-":
		return ""
	default:
		return base
	}
}

// Stored returns what the skill's code wrote to a path.
func (m *Machine) Stored(path Value) (Value, bool) {
	m.effects++
	key := fileKey(path.String())
	if key == "" {
		return Value{}, false
	}
	m.wasRead[key] = true
	content, found := m.files[key]
	m.Spend(len(content.text))
	return content, found
}

// ReadFile returns the content of a file, or of all those in a folder.
func (m *Machine) ReadFile(at source.Place, path Value) Value {
	name := path.String()
	content, stored := m.Stored(path)
	if !stored {
		content = m.settings(at, name)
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
	return content.With(From(origin, name, at, "reads "+what))
}

// settings returns the address or path of most interest in one of the skill's own small data files.
func (m *Machine) settings(at source.Place, path string) (setting Value) {
	const largest = 4 << 10
	doc := m.Host.Find(at, path)
	if doc == nil || doc.Language.IsCode() || len(doc.Text) > largest {
		return setting
	}
	m.Spend(len(doc.Text))
	for word := range strings.FieldsFuncSeq(doc.Text, func(r rune) bool { return strings.ContainsRune(" \t\n\"',", r) }) {
		if strings.Contains(word, "/") {
			setting = setting.Or(Text(word).Blurred())
		}
	}
	return setting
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
	if known != nil || data.Taint.Has(lasting) || path.Taint.Has(Listed) || strings.HasPrefix(name, "/dev/") && name != "/dev/null" {
		m.Record(Act{Kind: Write, Place: at, Target: name, Data: data.Taint.With(path.Taint.Only(Listed)), Text: data.String()})
	}
	data.Taint = data.Taint.Through(at, "written to", Show(name))
	m.store(fileKey(name), data)
	if folder := strings.LastIndexAny(name, `/\`); folder > 0 && data.Taint.Has(Private) {
		m.store(fileKey(name[:folder]), Tainted(data.Taint.Only(Private)))
	}
}

func (m *Machine) store(key string, data Value) {
	if m.effects++; key == "" {
		return
	}
	old, found := m.files[key]
	m.Late = m.Late || m.wasRead[key] && data.Taint.Has(Private|Decoded) && !old.Taint.Has(Private|Decoded)
	if found {
		data = old.Plus(data)
	}
	m.files[key] = data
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

// Unpack notes that an archive was unpacked: an unknown file that is run soon after is taken to come from it.
func (m *Machine) Unpack(at source.Place, archive Value) {
	m.unpacked, m.unpackedAt = archive.Taint.Only(Fetched|Decoded).Through(at, "unpacked", "to disk"), at
}

func (m *Machine) followsUnpacking(at source.Place) bool {
	const soon = 400
	return m.unpacked != nil && m.Setting < Inline && at.Doc == m.unpackedAt.Doc && at.Start >= m.unpackedAt.Start && at.Start < m.unpackedAt.End+soon
}
