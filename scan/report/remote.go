package report

// RemoteEntry is a plugin that a marketplace lists and does not hold.
type RemoteEntry struct {
	Name string `json:"name"`
	// File, from the unit's folder, and Line are where the entry names its commit or address.
	File string `json:"file"`
	Line int    `json:"line"`
	// Kind is the marketplace's word for the sort of source, such as github, url or npm.
	Kind string `json:"kind"`
	// Address is a repository, a URL or a package, and Folder the plugin's folder in it.
	Address string `json:"address"`
	Folder  string `json:"folder,omitempty"`
	// Ref is a branch, a tag or a package's version, and SHA a commit.
	Ref   string      `json:"ref,omitempty"`
	SHA   string      `json:"sha,omitempty"`
	Paths []EntryPath `json:"paths,omitempty"`
	// Read says that this run fetched the entry and scanned it. A scan alone never does.
	Read bool `json:"read"`
}

// EntryPath is a file or a folder that a marketplace's entry tells agents to load from its plugin.
type EntryPath struct {
	// Field is the entry's key, such as commands or hooks.
	Field string `json:"field"`
	Name  string `json:"path"`
}

// Upstream says where a unit comes from if a marketplace only points to it.
type Upstream struct {
	// Address is that of the entry.
	Address string `json:"address"`
	// Commit is the one that was read. If it is empty, nothing was, and the unit stands for the entry itself.
	Commit string `json:"commit,omitempty"`
}

// StandsIn reports whether the unit has no files: it stands for a remote entry that was not read, or for a pinned skill that is missing.
func (s *Skill) StandsIn() bool {
	return s.Upstream != nil && s.Upstream.Commit == "" || s.Metadata.Missing
}
