package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/org/skillscan-action/internal/render/view"
	"github.com/org/skillscan-action/internal/signature"
	"github.com/org/skillscan-action/internal/system/safefile"
)

type signCommand struct {
	Folder string `arg:"" help:"The skill's folder."`
	Key    string `required:"" placeholder:"FILE" help:"An ECDSA private key in PEM. To sign with a certificate, put it and its issuers in the same file."`
}

func (c *signCommand) Run(context.Context) error {
	key, err := c.readKey()
	if err != nil {
		return err
	}
	folder, err := resolved(c.Folder)
	if err != nil {
		return err
	}
	if keyFile, err := resolved(c.Key); err == nil { // a key from a pipe has no path
		if inner, err := filepath.Rel(folder, keyFile); err == nil && filepath.IsLocal(inner) {
			return fmt.Errorf("the private key %s is inside the folder, and would be published with it: move it out", c.Key)
		}
	}
	if !holds(folder, "SKILL.md") {
		return fmt.Errorf("%s has no SKILL.md: give the folder of one skill", c.Folder)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	signed, err := signature.Sign(root.FS(), filepath.Base(folder), key)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Folder, err)
	}
	if err := safefile.Update(filepath.Join(folder, signature.FileName), func([]byte) ([]byte, error) { return signed.Content, nil }); err != nil {
		return err
	}
	for _, file := range signed.Ignored {
		say("warning: the signature does not cover %s", file)
	}
	say("%s: signed %s", filepath.Join(c.Folder, signature.FileName), view.Count(signed.Files, "file", "files"))
	return nil
}

func (c *signCommand) readKey() (*signature.Key, error) {
	const largest = 1 << 20
	file, err := os.Open(c.Key)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largest+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	if len(data) > largest {
		return nil, fmt.Errorf("%s is larger than 1 MiB, so it is not a key", c.Key)
	}
	return signature.ParseKey(c.Key, data)
}

// resolved returns an absolute path with no symlinks in it.
func resolved(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
