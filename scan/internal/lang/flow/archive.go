package flow

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// unpackedArchive is the last archive that was unpacked. The names of its files are unknown.
type unpackedArchive struct {
	// taint is empty unless the archive was downloaded or decoded.
	taint Taint
	at    source.Place
	// name is the first word of the archive's name, and folder is where it was unpacked.
	name, folder string
	// entered says that the code changed its working folder afterwards.
	entered bool
}

// Unpack notes that an archive was unpacked into a folder, which may be unknown.
func (m *Machine) Unpack(at source.Place, archive, folder Value) {
	m.unpacked = unpackedArchive{taint: archive.Taint.Only(Fetched|Decoded).Through(at, "unpacked", "to disk"), at: at}
	if from := archive.Taint.First(Fetched); from != nil {
		name := Base(from.Detail)
		m.unpacked.name = name[:strings.IndexAny(name+".", ".-_?"+Unknown)]
	}
	if folder.Known() {
		m.unpacked.folder = knownEnd(folder.String())
	}
}

// holds reports whether a file that is run soon after the unpacking is likely
// to come from the archive. After "tar xf tool.tgz", "tool/setup.sh" and
// "./setup" are. "/opt/other/env.sh" and "python train.py" are not.
func (a *unpackedArchive) holds(at source.Place, path string, interpreted bool) bool {
	const soon, shortestName = 400, 3
	if a.taint == nil || at.Doc != a.at.Doc || at.Start < a.at.Start || at.Start >= a.at.End+soon {
		return false
	}
	if !interpreted && !strings.ContainsAny(path, `/\`) || strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/activate") || path == Unknown {
		return false
	}
	isRelative := strings.IndexAny(path, "/~"+Unknown) != 0
	return len(a.folder) > 1 && strings.Contains("/"+path, a.folder+"/") ||
		len(a.name) >= shortestName && strings.Contains(path, a.name) ||
		isRelative && (a.entered || !interpreted || a.taint.Has(Decoded) || strings.HasPrefix(path, "./"))
}
