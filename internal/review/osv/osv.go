// Package osv looks up the packages that skills install in the OSV database.
// That sends their names out, so it runs only when asked (flag --osv, input osv):
//
//	notices := osv.New(os.Getenv).Check(ctx, skills)
//
// Check belongs straight after the scan, before the baseline and the
// comparison. Check the base's skills too, so that an old finding is existing.
package osv

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan/report"
)

const (
	batchSize = 1000 // the API's limit
	maxPages  = 20
	timeLimit = 3 * time.Minute
)

// Client asks about each package once. It is not safe for concurrent use.
type Client struct {
	url        string
	http       *http.Client
	advisories map[dependency][]string
}

// New returns a client of api.osv.dev, or of the mirror in OSV_BASE_URL.
func New(getenv func(string) string) *Client {
	base := strings.TrimRight(cmp.Or(getenv("OSV_BASE_URL"), "https://api.osv.dev"), "/")
	return &Client{base + "/v1/querybatch", web.NewClient(web.Options{Timeout: time.Minute}), map[dependency][]string{}}
}

// dependency has no version unless the skill pins one.
type dependency struct{ ecosystem, name, version string }

func dependencyOf(c report.Capability) (dependency, bool) {
	ecosystem, name, _ := strings.Cut(c.Value, ":")
	d := dependency{ecosystem: ecosystem, name: name}
	if at := strings.LastIndexByte(name, '@'); at > 0 { // an npm scope starts with one too
		d.name = name[:at]
		if isExact(ecosystem, name[at+1:]) {
			d.version = name[at+1:]
		}
	}
	// One ecosystem that OSV does not know fails the whole batch.
	known := slices.Contains([]string{"npm", "PyPI", "Go", "crates.io", "RubyGems", "Packagist", "NuGet", "Maven", "Pub", "Hex"}, ecosystem)
	return d, c.Kind == report.Package && known && d.name != ""
}

// isExact tells one version from a tag or a range. To npm, "2" and "2.1" are ranges.
func isExact(ecosystem, version string) bool {
	if ecosystem == "npm" && strings.Count(version, ".") < 2 {
		return false
	}
	version = strings.TrimPrefix(version, "v")
	return version != "" && '0' <= version[0] && version[0] <= '9' && !strings.ContainsAny(version, "*|<>, ") && !strings.HasSuffix(version, ".x")
}

// Check adds a finding for each package that has advisories, and assesses its
// skill again. A look-up that fails comes back as a warning for the report.
func (c *Client) Check(ctx context.Context, skills []report.Skill) (notices []report.Notice) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	wanted := c.unknown(skills)
	for start := 0; start < len(wanted); start += batchSize {
		if err := c.lookUp(ctx, wanted[start:min(start+batchSize, len(wanted))]); err != nil {
			notices = append(notices, report.Notice{Warning: true, Text: fmt.Sprintf(
				"The OSV look-up failed, so %d of %d packages were not checked: %v.", len(wanted)-start, len(wanted), err)})
			break
		}
	}
	for i := range skills {
		skill, before := &skills[i], len(skills[i].Findings)
		for _, capability := range skill.Capabilities {
			if d, ok := dependencyOf(capability); ok {
				skill.Findings = append(skill.Findings, findings(capability, d, c.advisories[d])...)
			}
		}
		if len(skill.Findings) > before {
			slices.SortStableFunc(skill.Findings, report.WorstFirst)
			skill.Assess()
		}
	}
	return notices
}

func (c *Client) unknown(skills []report.Skill) (wanted []dependency) {
	listed := map[dependency]bool{}
	for i := range skills {
		for _, capability := range skills[i].Capabilities {
			d, ok := dependencyOf(capability)
			if _, known := c.advisories[d]; ok && !known && !listed[d] {
				wanted, listed[d] = append(wanted, d), true
			}
		}
	}
	return wanted
}

type query struct {
	Package struct {
		Ecosystem string `json:"ecosystem"`
		Name      string `json:"name"`
	} `json:"package"`
	Version   string `json:"version,omitempty"`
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
		pending[i].Package.Ecosystem, pending[i].Package.Name, pending[i].Version = d.ecosystem, d.name, d.version
	}
	found := map[dependency][]string{}
	for page := 0; len(pending) > 0; page++ {
		if page == maxPages {
			return fmt.Errorf("the reply has more than %d pages", maxPages)
		}
		var reply batchReply
		if err := web.PostJSON(ctx, c.http, c.url, nil, batchRequest{pending}, &reply); err != nil {
			return err
		}
		if len(reply.Results) != len(pending) {
			return fmt.Errorf("%d results came back for %d queries", len(reply.Results), len(pending))
		}
		var next []query
		for i, result := range reply.Results {
			q := pending[i]
			d := dependency{q.Package.Ecosystem, q.Package.Name, q.Version}
			for _, advisory := range result.Vulns {
				found[d] = append(found[d], advisory.ID)
			}
			if q.PageToken = result.NextPageToken; q.PageToken != "" {
				next = append(next, q)
			}
		}
		pending = next
	}
	for _, d := range batch {
		slices.Sort(found[d])
		c.advisories[d] = slices.Compact(found[d])
	}
	return nil
}
