package guard

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// loadedSkill is a skill that a conversation has loaded. Each call runs a new guard, so a file remembers it.
type loadedSkill struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Paths are those by which the policy's globs know the skill's folder.
	Paths []string `json:"paths"`
}

func (s loadedSkill) equal(other loadedSkill) bool {
	return s.Name == other.Name && s.Digest == other.Digest && slices.Equal(s.Paths, other.Paths)
}

// keptFor is how long a conversation's file is kept after its last call.
const keptFor = 90 * 24 * time.Hour

// remembers reports whether anything depends on the active skills: an allow list or the log.
func (g *Guard) remembers() bool { return g.Config != "" || g.Log != "" }

func conversationFile(id string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "skillscan", "conversations", fmt.Sprintf("%x", sha256.Sum256([]byte(id)))), err
}

// activeSkills returns the skills that a conversation has loaded, oldest first.
func (g *Guard) activeSkills(conversation string) (active []loadedSkill, err error) {
	name, err := conversationFile(conversation)
	if !g.remembers() || err != nil {
		return nil, nil // without a cache folder, activate has refused every skill
	}
	text, err := readText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(text) {
		var skill loadedSkill
		if json.Unmarshal([]byte(line), &skill) != nil {
			return nil, fmt.Errorf("%s is damaged, so the active skills are unknown: start a new conversation", name)
		}
		active = append(active, skill)
	}
	_ = os.Chtimes(name, time.Time{}, time.Now()) // at worst the file expires sooner
	return active, err
}

// activate remembers those of the skills that are not active yet.
func (g *Guard) activate(conversation string, skills, active []loadedSkill) error {
	var lines []byte
	for _, skill := range skills {
		if !slices.ContainsFunc(active, skill.equal) {
			lines = append(lines, encode(skill, "")...)
		}
	}
	if lines == nil || !g.remembers() {
		return nil
	}
	name, err := conversationFile(conversation)
	if err == nil {
		removeExpired(filepath.Dir(name))
		err = appendPrivately(name, lines)
	}
	if err != nil {
		return fmt.Errorf("cannot remember that the skill is active: %w", err)
	}
	return nil
}

// removeExpired only saves space, so it ignores errors.
func removeExpired(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// appendPrivately adds lines to a file that only its owner can read. It uses
// one write in append mode, so that lines from parallel guards do not mix.
func appendPrivately(name string, lines []byte) error {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder, a symlink or a device", name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// An administrator can make the file append-only, and then its mode cannot be set at all.
	info, err := file.Stat()
	if err == nil && info.Mode().Perm() != 0o600 {
		err = file.Chmod(0o600)
	}
	if err == nil {
		_, err = file.Write(lines)
	}
	return cmp.Or(err, file.Close())
}
