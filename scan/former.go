package scan

import (
	"cmp"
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

// HookCapabilities returns what a scanned plugin's hooks and servers can do, each at a place in their files.
// The plugin's own list cannot tell: it gives only the first place, which may be a command.
func (p *Profile) HookCapabilities(fsys fs.FS, plugin *report.Skill) (capabilities []report.Capability) {
	hooks := open(fsys, Options{}).ReadFormer(context.Background(), plugin.Identity.Dir, report.KindPlugin, p.Limits.forReading())
	defer hooks.Release()
	files := map[string]bool{}
	for _, file := range hooks.Files {
		files[cmp.Or(hooks.Linked[file.Path], file.Path)] = true
	}
	var used []report.Capability
	if !plugin.Metadata.Incomplete { // or else the engine may have failed on these files
		used = p.engine.Run(&hooks.Skill).Capabilities
	}
	byValue := map[report.Capability]report.Capability{}
	for _, c := range used {
		byValue[report.Capability{Kind: c.Kind, Value: c.Value}] = c
	}
	for _, c := range plugin.Capabilities {
		if files[c.File] {
			capabilities = append(capabilities, c)
		} else if inHook, found := byValue[report.Capability{Kind: c.Kind, Value: c.Value}]; found {
			capabilities = append(capabilities, inHook)
		}
	}
	return capabilities
}
