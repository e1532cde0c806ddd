package rules

import (
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// capability is one use of something by a skill.
type capability struct {
	kind      report.CapabilityKind
	value     string
	at        source.Place
	sensitive bool
}

func (p *pass) capabilities() []capability { return p.declaredCapabilities() }
