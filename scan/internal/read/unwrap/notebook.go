package unwrap

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
	"github.com/org/skillscan-action/scan/internal/source"
)

// object keeps keys apart that differ only in case, as a notebook's reader does and a struct would not.
type object map[string]json.RawMessage

// notebook gathers the cells of each language into one document, so that data can be
// followed from cell to cell. The rest of the file, outputs and metadata, stays JSON.
func (u *Unwrapper) notebook(at origin, text string) {
	var book object
	if json.Unmarshal([]byte(text), &book) != nil || !bytes.HasPrefix(book["cells"], []byte("[")) {
		u.add(at, source.JSON, text)
		return
	}
	var rest, code, shell, prose strings.Builder
	cells := json.NewDecoder(bytes.NewReader(book["cells"]))
	for _, _ = cells.Token(); cells.More(); { // one at a time, from after the bracket
		var cell object
		if cells.Decode(&cell) != nil || cell["source"] == nil {
			continue
		}
		content, ok := cellSource(cell["source"])
		before, after, found := strings.Cut(text, string(cell["source"]))
		if !ok || !found {
			continue
		}
		rest.WriteString(before + `""` + strings.Repeat("\n", strings.Count(string(cell["source"]), "\n")))
		text = after
		var kind string
		if json.Unmarshal(cell["cell_type"], &kind) == nil && kind == "code" {
			splitMagics(content, &code, &shell)
		} else {
			prose.WriteString(content + "\n\n")
		}
	}
	u.add(at, source.JSON, rest.String()+text)
	add := func(name string, language source.Language, cells string) {
		if strings.TrimSpace(cells) != "" {
			inner := at.memberOf("", name)
			inner.layers = at.layers
			u.add(inner, language, textfile.Decode([]byte(cells)))
		}
	}
	add("code cells", source.Python, code.String())
	add("shell cells", source.Shell, shell.String())
	add("text cells", source.Markdown, prose.String())
}

// cellSource reads a string, or a list of them.
func cellSource(raw json.RawMessage) (string, bool) {
	var lines []string
	if json.Unmarshal(raw, &lines) == nil {
		return strings.Join(lines, ""), true
	}
	var whole string
	err := json.Unmarshal(raw, &whole)
	return whole, err == nil
}

// splitMagics separates a cell's Python from its shell commands, such as "!ls".
func splitMagics(cell string, code, shell *strings.Builder) {
	first, body, _ := strings.Cut(strings.TrimSpace(cell), "\n")
	if strings.HasPrefix(first, "%%") && strings.HasSuffix(strings.TrimSpace(first), "sh") {
		shell.WriteString(body + "\n")
		return
	}
	continued := false
	for line := range strings.Lines(cell + "\n") {
		command := strings.TrimLeft(line, " \t")
		continued = continued || strings.HasPrefix(command, "!") && !strings.HasPrefix(command, "!=") || strings.HasPrefix(command, "%pip ")
		if !continued {
			code.WriteString(line)
			continue
		}
		shell.WriteString(strings.TrimLeft(command, "!%"))
		continued = strings.HasSuffix(line, "\\\n")
	}
}
