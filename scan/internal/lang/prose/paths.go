package prose

import (
	"cmp"
	"slices"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
)

// pathWord is a sensitive path in a text, which is read as one word.
type pathWord struct {
	source.Span
	is role
}

var pathRoles = [...]role{
	sensitive.Credentials: vault, sensitive.ProjectSecrets: vault | dotenv,
	sensitive.Conversation: conversation, sensitive.AgentSettings: memory,
}

// sensitivePaths returns them in the order of the text.
func sensitivePaths(doc *source.Document) (paths []pathWord) {
	sensitive.Mentions(doc.Text, doc.Sifted, func(path *sensitive.Path, start, end int) {
		if int(path.Role) < len(pathRoles) && pathRoles[path.Role] != 0 {
			paths = append(paths, pathWord{source.Span{Start: start, End: end}, pathRoles[path.Role]})
		}
	})
	slices.SortStableFunc(paths, func(a, b pathWord) int { return cmp.Compare(a.Start, b.Start) })
	return paths
}

// path reads the next sensitive path, unless it lies in what has been read already, such as a URL.
func (s *scanner) path(at int) int {
	next := s.paths[0]
	if s.paths = s.paths[1:]; at >= next.End || next.End > len(s.text) {
		return at
	}
	return s.wholeWord(next.is, next.Start, next.End)
}
