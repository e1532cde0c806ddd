package scan

import (
	"context"
	"io/fs"

	"github.com/org/skillscan-action/scan/report"
)

// FormerDigest returns the digest that the first release gave a skill. That release counted
// the hooks and servers of a plugin as part of each of its skills. This reads the skill again,
// so call it only when a stored digest does not match.
func (p *Profile) FormerDigest(fsys fs.FS, dir string) string {
	skill := open(fsys, Options{}).ReadFormer(context.Background(), dir, report.KindSkill, p.Limits.forReading())
	defer skill.Release()
	return skill.Digest
}

// HookFiles returns the files that define a plugin's hooks and servers, and the files that these use.
func (p *Profile) HookFiles(fsys fs.FS, dir string) map[string]bool {
	plugin := open(fsys, Options{}).ReadFormer(context.Background(), dir, report.KindPlugin, p.Limits.forReading())
	defer plugin.Release()
	files := map[string]bool{}
	for _, file := range plugin.Files {
		files[file.Path] = true
	}
	for _, target := range plugin.Linked {
		files[target] = true
	}
	return files
}
