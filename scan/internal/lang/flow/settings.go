package flow

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// settingsFile is one of the skill's own data files, in JSON, YAML, TOML, INI
// or a format like them. Only the addresses and sensitive paths in it are kept.
type settingsFile struct {
	doc *source.Document
	// byKey holds each of them under the nearest key before it, and chosen is the one of most interest.
	byKey  map[string]Value
	chosen Value
}

// readSettings returns the content of a data file of the skill's, or an unknown value if the path names none.
func (m *Machine) readSettings(at source.Place, path string) Value {
	const largest, small = 64 << 10, 4 << 10
	doc := m.Host.Find(at, path)
	if doc == nil || doc.Language.IsCode() || len(doc.Text) > largest {
		return Value{}
	}
	file := m.settings[path]
	if file == nil || file.doc != doc {
		m.Spend(len(doc.Text))
		file = parseSettings(doc)
		m.settings[path] = file
	}
	content := Tainted(From(Settings, path, at, ""))
	if len(doc.Text) <= small { // code may use the whole of a small file as a path or an address
		return content.Or(file.chosen)
	}
	return content
}

// ReadSettings returns the content of a data file of the skill's, if the path names one.
func (m *Machine) ReadSettings(at source.Place, path Value) (content Value, found bool) {
	if !path.Known() {
		return Value{}, false
	}
	content = m.readSettings(at, path.String())
	return content, content.Taint != nil
}

func parseSettings(doc *source.Document) *settingsFile {
	file := &settingsFile{doc: doc, byKey: map[string]Value{}}
	key := ""
	for word := range strings.FieldsFuncSeq(doc.Text, func(r rune) bool { return strings.ContainsRune(" \t\n\"',[]{}<>", r) }) {
		if name, rest, found := strings.Cut(word, "="); found && !strings.Contains(name, "/") {
			if word = rest; name != "" {
				key = name
			}
		}
		if value := Text(word).Blurred(); strings.Contains(word, "/") && value.Known() {
			file.byKey[key], file.chosen = file.byKey[key].Or(value), file.chosen.Or(value)
		} else if name := strings.Trim(word, ":-"); name != "" && !strings.Contains(name, "/") {
			key = name
		}
	}
	return file
}

// Pick returns the value that some data holds under a name. Its text is known if the data is a settings file of the skill's.
func (m *Machine) Pick(at source.Place, data Value, name string) Value {
	from := data.Taint.First(Settings)
	if data.Taint = data.Taint.Narrowed(at, name); from == nil {
		return data
	}
	return m.settings[from.Detail].byKey[name].With(data.Taint)
}
