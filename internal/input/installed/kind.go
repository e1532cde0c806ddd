package installed

import "github.com/org/skillscan-action/scan/report"

// Kind says whether the target holds skills, is a plugin, or has agent files.
func (t Target) Kind() report.Kind { return t.kind }
