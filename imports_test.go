package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the promises of docs/architecture.md: what the packages under a
// folder may import of this module. None of them may reach the network or start a process.
var layers = []struct {
	folder  string
	allowed []string
}{
	{"scan/report", nil},
	{"scan/internal/known", []string{"scan/internal/known/", "scan/internal/text/", "scan/internal/source"}},
	{"scan/internal/lang", []string{"scan/internal/lang/", "scan/internal/read/", "scan/internal/known/", "scan/internal/text/", "scan/internal/source"}},
	{"scan/internal/judge/behaviour", []string{"scan/internal/judge/facts", "scan/internal/lang/", "scan/internal/known/", "scan/internal/text/", "scan/internal/source"}},
	{"scan/internal/judge/rating", []string{"scan/internal/judge/behaviour", "scan/report"}},
	{"scan", []string{"scan/", "internal/system/textfile", "internal/system/fspath", "internal/system/excerpt"}},
	{"baseline", reportReaders}, {"sarif", reportReaders}, {"summary", reportReaders},
	{"internal/render/terminal", reportReaders}, {"internal/render/view", reportReaders},
}

var reportReaders = []string{"scan/report", "internal/render/view", "internal/render/escape", "internal/system/listfile"}

func TestImportsGoOneWay(t *testing.T) {
	const module = "github.com/org/skillscan-action/"
	checked := 0
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		layer := -1
		for i := len(layers) - 1; i >= 0; i-- {
			if strings.HasPrefix(name, layers[i].folder+"/") {
				layer = i
			}
		}
		if err != nil || layer < 0 || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			own, isOwn := strings.CutPrefix(imported, module)
			allowed := slices.ContainsFunc(layers[layer].allowed, func(prefix string) bool { return strings.HasPrefix(own, prefix) })
			if isOwn && !allowed || slices.Contains([]string{"net", "net/http", "os/exec"}, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		checked++
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}
