package server

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path"

	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// judge answers a valid request.
func (h *handler) judge(ctx context.Context, req request, withReview bool) (*report.Skill, error) {
	if req.URL != nil {
		// Keep the turn for as long as the download is in memory.
		if err := takeTurn(ctx, h.downloads); err != nil {
			return nil, err
		}
		defer h.downloads.Release(1)
	}
	held, err := h.open(ctx, req)
	if err != nil {
		return nil, err
	}
	// The skill is always the folder ".", or a caller could pick its policy by naming one.
	folder := commonFolder(held.Root)
	root, err := fs.Sub(held.Root, folder)
	if err != nil {
		return nil, err
	}
	skills, err := h.scan(ctx, root, path.Join(held.Name, folder))
	if err != nil {
		return nil, err
	}
	skill := &skills[0]
	if req.URL != nil {
		held.Attribute(skill)
	} else {
		skill.Identity.Source = "request"
	}
	skill.Identity.Name = cmp.Or(req.Name, skill.Identity.Name)
	if h.config.Finish != nil {
		h.config.Finish(root, skill)
	}
	h.profile.Cap(skill)
	if withReview {
		// A failed review is recorded in the skill, which is still the answer.
		_ = h.config.Reviewer.Run(ctx, &report.Report{Skills: skills}, review.Input{
			Root:    func(*report.Skill) fs.FS { return root },
			Profile: func(*report.Skill) (*scan.Profile, error) { return h.profile, nil },
		})
	}
	return skill, nil
}

func (h *handler) open(ctx context.Context, req request) (remote.Download, error) {
	if req.URL == nil {
		root, err := req.root()
		if err != nil {
			return remote.Download{}, invalid(err)
		}
		return remote.Download{Root: root}, nil
	}
	download, err := h.fetcher.Fetch(ctx, *req.URL)
	switch {
	case errors.Is(err, remote.ErrRefused):
		return download, &problem{http.StatusBadRequest, err.Error()}
	case err != nil:
		return download, &problem{http.StatusBadGateway, err.Error()}
	}
	return download, nil
}

// scan judges all that was sent as one skill, so that no file goes unread.
func (h *handler) scan(ctx context.Context, root fs.FS, name string) ([]report.Skill, error) {
	if err := takeTurn(ctx, h.scans); err != nil {
		return nil, err
	}
	defer h.scans.Release(1)
	return scan.Skills(ctx, root, []string{"."}, scan.Options{Prefix: name, Whole: true, Profile: h.profileOf})
}

func (h *handler) profileOf(string) (*scan.Profile, error) { return h.profile, nil }

// commonFolder returns the deepest folder that holds every file.
func commonFolder(root fs.FS) string {
	const deepest = 16
	dir := "."
	for range deepest {
		entries, err := fs.ReadDir(root, dir)
		if err != nil || len(entries) != 1 || !entries[0].IsDir() {
			break
		}
		dir = path.Join(dir, entries[0].Name())
	}
	return dir
}
