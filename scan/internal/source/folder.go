package source

import (
	"path"
	"slices"
	"strings"
)

// InFolder reports whether any folder on a file's path has one of the names.
func InFolder(file string, names ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, folder) {
			return true
		}
	}
	return false
}

// IsTestData reports whether a file is in a folder of tests or of their input.
func IsTestData(file string) bool {
	return InFolder(file, "test", "tests", "__tests__", "fixtures", "__fixtures__", "testdata", "test-data", "test_data", "test-skills", "evals", "samples")
}
