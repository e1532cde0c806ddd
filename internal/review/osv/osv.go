// Package osv looks up the packages that skills install in the OSV database.
// That sends their names out, so it runs only when asked (flag --osv, input osv):
//
//	notices := osv.New(os.Getenv).Check(ctx, skills)
//
// Call Check right after the scan, before the baseline and the comparison.
// Call it for the base commit's units too, or every old finding would count as new.
package osv

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan/report"
)

const (
	batchSize        = 1000 // the API's limit
	maxPages         = 20
	parallelRequests = 16
	timeLimit        = 3 * time.Minute
)

// Client asks about each package and advisory once. It is not safe for concurrent use.
type Client struct {
	url  string
	http *http.Client
	// ids holds the advisories that each dependency has, and advisories their records.
	ids        map[dependency][]string
	advisories map[string]*advisory
}

// New returns a client of api.osv.dev, or of the mirror in OSV_BASE_URL.
func New(getenv func(string) string) *Client {
	base := strings.TrimRight(cmp.Or(getenv("OSV_BASE_URL"), "https://api.osv.dev"), "/")
	return &Client{base, web.NewClient(web.Options{Timeout: time.Minute}), map[dependency][]string{}, map[string]*advisory{}}
}

// Check adds a finding for each package that has advisories, and assesses its
// unit again. If a look-up fails, Check returns a warning for the report.
func (c *Client) Check(ctx context.Context, skills []report.Skill) (notices []report.Notice) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	warn := func(format string, args ...any) {
		notices = append(notices, report.Notice{Warning: true, Text: fmt.Sprintf(format, args...)})
	}
	wanted := c.unknown(skills)
	for start := 0; start < len(wanted); start += batchSize {
		if err := c.lookUp(ctx, wanted[start:min(start+batchSize, len(wanted))]); err != nil {
			warn("The OSV look-up failed, so %d of %d packages were not checked: %v.", len(wanted)-start, len(wanted), err)
			break
		}
	}
	if err := c.fetchAdvisories(ctx, wanted); err != nil {
		warn("Some OSV advisories could not be read, so malware may be missed or shown as a vulnerability: %v.", err)
	}
	for i := range skills {
		skill, before := &skills[i], len(skills[i].Findings)
		for _, capability := range skill.Capabilities {
			for _, d := range dependenciesOf(capability) {
				skill.Findings = append(skill.Findings, findings(capability, d, c.advisoriesOf(d))...)
			}
		}
		if len(skill.Findings) > before {
			slices.SortStableFunc(skill.Findings, report.WorstFirst)
			skill.Assess()
		}
	}
	return notices
}

func (c *Client) advisoriesOf(d dependency) (list []*advisory) {
	for _, id := range c.ids[d] {
		list = append(list, cmp.Or(c.advisories[id], &advisory{ID: id}))
	}
	return list
}

// unknown lists the dependencies that have not been looked up yet.
func (c *Client) unknown(skills []report.Skill) (wanted []dependency) {
	listed := map[dependency]bool{}
	for i := range skills {
		for _, capability := range skills[i].Capabilities {
			for _, d := range dependenciesOf(capability) {
				if _, known := c.ids[d]; !known && !listed[d] {
					wanted, listed[d] = append(wanted, d), true
				}
			}
		}
	}
	return wanted
}

// fetchAdvisories reads the records of the dependencies' advisories, since a batch query returns only their ids.
func (c *Client) fetchAdvisories(ctx context.Context, dependencies []dependency) error {
	var missing []string
	for _, d := range dependencies {
		for _, id := range c.ids[d] {
			// For a pinned version, an id that starts with MAL- is enough, so we do not fetch the record.
			if c.advisories[id] == nil && (d.Version == "" || !hasMalwareID(id)) {
				missing = append(missing, id)
			}
		}
	}
	slices.Sort(missing)
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for _, id := range slices.Compact(missing) {
		group.Go(func() error {
			record := &advisory{ID: id}
			if err := web.GetJSON(ctx, c.http, c.url+"/v1/vulns/"+url.PathEscape(id), record); err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			mu.Lock()
			defer mu.Unlock()
			c.advisories[id] = record
			return nil
		})
	}
	return group.Wait()
}

type query struct {
	dependency
	PageToken string `json:"page_token,omitempty"`
}

type batchRequest struct {
	Queries []query `json:"queries"`
}

type batchReply struct {
	Results []struct {
		Vulns []struct {
			ID string `json:"id"`
		} `json:"vulns"`
		NextPageToken string `json:"next_page_token"`
	} `json:"results"`
}

// lookUp records the advisories of a batch, once it has every page of them.
func (c *Client) lookUp(ctx context.Context, batch []dependency) error {
	pending := make([]query, len(batch))
	for i, d := range batch {
		pending[i].dependency = d
	}
	found := map[dependency][]string{}
	for page := 0; len(pending) > 0; page++ {
		if page == maxPages {
			return fmt.Errorf("the reply has more than %d pages", maxPages)
		}
		var reply batchReply
		if err := web.PostJSON(ctx, c.http, c.url+"/v1/querybatch", nil, batchRequest{pending}, &reply); err != nil {
			return err
		}
		if len(reply.Results) != len(pending) {
			return fmt.Errorf("%d results came back for %d queries", len(reply.Results), len(pending))
		}
		var next []query
		for i, result := range reply.Results {
			q := pending[i]
			for _, listed := range result.Vulns {
				found[q.dependency] = append(found[q.dependency], listed.ID)
			}
			if q.PageToken = result.NextPageToken; q.PageToken != "" {
				next = append(next, q)
			}
		}
		pending = next
	}
	for _, d := range batch {
		slices.Sort(found[d])
		c.ids[d] = slices.Compact(found[d])
	}
	return nil
}
