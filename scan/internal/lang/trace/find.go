package trace

import (
	"path"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/script"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Find implements flow.Host.
func (t *tracer) Find(from source.Place, name string) *source.Document {
	return t.find(from.Doc, strings.ReplaceAll(name, `\`, "/"), func(doc *source.Document) bool {
		return path.Base(pathOf(doc)) == flow.Base(name) && doc.Language != source.Markdown
	})
}

// load is the script.Importer.
func (t *tracer) load(from *source.Document, name string) *script.Module {
	isModule := func(doc *source.Document) bool {
		return doc.Language == source.Python || doc.Language == source.JavaScript
	}
	if strings.HasPrefix(name, ".") {
		name = path.Join(folderOf(from), name)
	}
	if ext := path.Ext(name); strings.HasSuffix(ext, "js") || strings.HasSuffix(ext, "ts") {
		name = strings.TrimSuffix(name, ext)
	}
	doc := t.find(from, name, isModule)
	for _, index := range []string{"/__init__", "/index"} {
		if doc == nil && len(t.byName[index[1:]]) > 0 {
			doc = t.find(from, name+index, func(doc *source.Document) bool { return isModule(doc) && strings.Contains(pathOf(doc), name+index) })
		}
	}
	if doc == nil || doc == from || !t.Enter(source.Place{Doc: from}) {
		return nil
	}
	defer t.Leave()
	s := t.script(doc, doc.Language)
	if s.runs.Empty() {
		t.start(doc, doc.Language, flow.Code{})
	}
	return s.module
}

// find returns the document that a path most likely means. Working folders are
// unknown, so it matches the base name, then prefers a matching folder, then the caller's folder.
func (t *tracer) find(from *source.Document, name string, fits func(*source.Document) bool) *source.Document {
	const considered = 256
	candidates := t.byName[flow.Base(name)]
	var best *source.Document
	bestScore, wanted, near := -1, path.Dir(name), folderOf(from)
	for _, doc := range candidates[:min(len(candidates), considered)] {
		folder, score := folderOf(doc), 0
		if wanted != "." && (strings.HasSuffix(wanted, folder) || strings.HasSuffix(folder, wanted)) {
			score += 2
		}
		if folder == near {
			score++
		}
		if score > bestScore && fits(doc) {
			best, bestScore = doc, score
		}
	}
	return best
}

// folderOf is path.Dir for a document, whose path is already clean.
func folderOf(doc *source.Document) string {
	name := pathOf(doc)
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		return name[:slash]
	}
	return "."
}
