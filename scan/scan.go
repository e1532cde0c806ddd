// Package scan finds the agent skills in a file system and judges each. It
// does no network I/O, starts no process, and reads nothing outside the root.
package scan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/textfile"
	"github.com/org/skillscan-action/scan/internal/filetype"
	"github.com/org/skillscan-action/scan/internal/rules"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/report"
)

// Options adapt a scan. The zero value scans every skill with the defaults.
type Options struct {
	// Profile returns how to scan the skill in a folder of the root: nil leaves it out.
	Profile func(dir string) (*Profile, error)
	// Prefix is the root as reached from the working directory. It starts each skill's Source.
	Prefix string
	// Progress is called, never concurrently, as each skill is done.
	Progress func(done, total int)
}

// Profile is a set of rules and limits, ready for use by many scans at once.
type Profile struct {
	engine *rules.Engine
	Limits Limits
}

// Limits bound the work on one skill. A zero field means its default.
type Limits struct {
	FileSize  int64
	Files     int
	Nesting   int
	Expansion int64
	Findings  int
}

// RuleConfig adapts the rules. Its zero value is the default.
type RuleConfig = rules.Config

// Rule is a rule of your own: give it an ID, a severity, a summary and patterns.
type Rule = rules.Rule

// NewProfile checks a configuration and prepares it.
func NewProfile(config RuleConfig, limits Limits) (*Profile, error) {
	engine, err := rules.New(config)
	return &Profile{engine, limits}, err
}

var defaultProfile = sync.OnceValues(func() (*Profile, error) { return NewProfile(RuleConfig{}, Limits{}) })

// Cap applies the findings limit, worst first.
func (p *Profile) Cap(skill *report.Skill) {
	if n := p.Limits.Findings; n > 0 && len(skill.Findings) > n {
		skill.Findings = skill.Findings[:n]
	}
}

// Rules describes the built-in rules.
func Rules() []report.Rule {
	builtin := rules.Builtin()
	described := make([]report.Rule, len(builtin))
	for i := range builtin {
		described[i] = builtin[i].Describe()
	}
	return described
}

// Discover returns, sorted, the folders at or under dir that hold a SKILL.md.
func Discover(fsys fs.FS, dir string) (dirs []string, err error) {
	err = fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.EqualFold(entry.Name(), "SKILL.md") {
			dirs = append(dirs, path.Dir(name))
		}
		return err
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// Skills scans the given folders of the root, each as one skill, whether or
// not it holds a SKILL.md. Results are assessed, in order, and keep every finding.
func Skills(ctx context.Context, fsys fs.FS, dirs []string, opts Options) ([]report.Skill, error) {
	skills := make([]report.Skill, len(dirs))
	group, _ := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		profile, err := defaultProfile()
		if opts.Profile != nil {
			profile, err = opts.Profile(dir)
		}
		if err != nil {
			return nil, err
		}
		if profile == nil {
			continue
		}
		group.Go(func() error {
			name := path.Join(opts.Prefix, dir)
			skill, ledger, err := read(fsys, dir)
			skill.Folder = path.Base(name)
			result := profile.engine.Run(skill)
			digest := sha256.New()
			for _, file := range skill.Files {
				digest.Write([]byte(file.Path + "\x00" + file.SHA256))
			}
			skills[i] = report.Skill{
				Identity: report.Identity{Name: result.Name, Source: name, Dir: dir, Digest: "sha256:" + hex.EncodeToString(digest.Sum(nil))},
				Findings: result.Findings, Capabilities: result.Capabilities, Components: ledger,
			}
			skills[i].Assess()
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(skills, func(s report.Skill) bool { return s.Gate == "" }), err
}

func read(fsys fs.FS, dir string) (*source.Skill, []report.Component, error) {
	skill := &source.Skill{Dir: dir}
	var ledger []report.Component
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		sum := sha256.Sum256(data)
		file := &source.File{Path: strings.TrimPrefix(name, dir+"/"), SHA256: hex.EncodeToString(sum[:])}
		component := report.Component{Path: file.Path, Type: "binary", Size: int64(len(data)), Analysis: report.None}
		if !slices.Contains([]string{".png", ".ttf", ".pdf", ".gz", ".zip", ".docx", ".dotx", ".gif"}, path.Ext(name)) {
			text := textfile.Decode(data)
			language := filetype.Language(name, text)
			file.Documents = []*source.Document{{File: file, Text: text, Language: language, Executable: language.IsCode()}}
			component.Type, component.Analysis = string(language), report.Full
		}
		skill.Files, ledger = append(skill.Files, file), append(ledger, component)
		return err
	})
	return skill, ledger, err
}

// Root scans every skill in a root, or the root as one skill if it has none.
func Root(ctx context.Context, fsys fs.FS, opts Options) ([]report.Skill, error) {
	dirs, err := Discover(fsys, ".")
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	return Skills(ctx, fsys, dirs, opts)
}

// Target scans a local folder, file or archive on its own.
func Target(ctx context.Context, name string, opts Options) ([]report.Skill, error) {
	if opts.Prefix == "" {
		opts.Prefix = filepath.ToSlash(name)
	}
	if data, err := os.ReadFile(name); err == nil {
		fsys, _ := Load(filepath.Base(name), data)
		return Root(ctx, fsys, opts)
	}
	fsys, closer, err := OpenRoot(name)
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	return Root(ctx, fsys, opts)
}

// Memory returns files, by slash-separated path, as a root.
func Memory(files map[string][]byte) (fs.FS, error) {
	fsys := fstest.MapFS{}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: data}
	}
	return fsys, nil
}

// Load returns a document, or the content of an archive, as a root.
func Load(name string, data []byte) (fs.FS, error) { return Memory(map[string][]byte{name: data}) }

// Text scans a prompt or a SKILL.md as a skill of that name.
func Text(ctx context.Context, name, text string, opts Options) (report.Skill, error) {
	fsys, _ := Load("SKILL.md", []byte(text))
	opts.Prefix = name
	skills, err := Root(ctx, fsys, opts)
	if err != nil {
		return report.Skill{}, err
	}
	return skills[0], nil
}

// Content is one text of a skill.
type Content struct {
	File, Member string
	Layers       []string
	Text         string
}

// Contents returns every text of the skill in a folder.
func Contents(fsys fs.FS, dir string, _ *Profile) (contents []Content, err error) {
	skill, _, err := read(fsys, dir)
	for _, file := range skill.Files {
		for _, doc := range file.Documents {
			contents = append(contents, Content{file.Path, doc.Member, doc.Layers, doc.Text})
		}
	}
	return contents, err
}
