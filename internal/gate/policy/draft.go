package policy

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
	"github.com/org/skillscan-action/scan/report"
)

// Draft returns a policy that allows each skill what it does now, and nothing more.
func Draft(skills []report.Skill) []byte {
	draft := fmt.Appendf(nil, `# What each skill does today. Read it before you keep it: a draft allows the
# bad along with the good. Uncomment a digest to pin that version of a skill.
version: %d
skills:
`, Version)
	for i := range skills {
		skill := &skills[i]
		draft = fmt.Appendf(draft, "  - match: %s\n    # digest: %s\n    allow:\n",
			scalar(literalGlob(path.Clean(skill.Identity.Dir))), escape.Line(skill.Identity.Digest))
		if !skill.IsSkill() {
			draft = fmt.Appendf(draft, "      for: %s\n", skill.Identity.Kind)
		}
		for _, privilege := range privileges {
			var entries []string
			for _, c := range skill.Capabilities {
				if c.Kind == privilege.kind && strings.TrimSpace(c.Value) != "" {
					entries = append(entries, scalar(strings.ReplaceAll(c.Value, "*", literalStar)))
				}
			}
			slices.Sort(entries)
			list := " [" + strings.Join(entries, ", ") + "]"
			if len(list) > longestInlineList {
				const item = "\n        - "
				list = item + strings.Join(entries, item)
			}
			draft = fmt.Appendf(draft, "      %s:%s\n", privilege.key, list)
		}
	}
	return draft
}

const longestInlineList = 72

// scalar writes text as YAML that is also safe to print. Go's escapes are all YAML's too.
func scalar(text string) string {
	if text != "" && escape.Argument(text) == text && !strings.EqualFold(text, "null") {
		return text
	}
	return escape.Line(strconv.Quote(text))
}
