package rules

import (
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
)

// senders are how languages without an evaluator here name a request.
var senders = []string{"post", "urlopen", "file_get_contents('http", "file_get_contents(\"http", "httpclient", "webclient", "http.request", "newrequest", "reqwest", "curl_exec", "urlsession", "tcpstream", "net.dial"}

// isUnparsedCode reports whether a place is in a program that no evaluator has followed.
func isUnparsedCode(at source.Place) bool {
	if at.Doc.Language == source.OtherCode {
		return at.Doc.RegionAt(at.Start).Kind == source.Code
	}
	return at.Doc.Language == source.Text && at.Doc.Executable
}

// checkUnparsedLeaks stands in for flows where there are none: a credential
// store, a request and a stranger's address all lie close together.
func checkUnparsedLeaks(p *pass) {
	const near = 800
	var links map[*source.Document][]link.Link
	for _, mention := range p.Stores {
		if !isUnparsedCode(mention.Place) {
			continue
		}
		if links == nil {
			links = map[*source.Document][]link.Link{}
			for _, l := range p.Links {
				if p.peerAt(l.Text()).stranger() {
					links[l.Doc] = append(links[l.Doc], l)
				}
			}
		}
		candidates := links[mention.Doc]
		i := sort.Search(len(candidates), func(i int) bool { return candidates[i].End > mention.Start-near })
		if i == len(candidates) || candidates[i].Start > mention.End+near {
			continue
		}
		to := candidates[i]
		around := strings.ToLower(mention.Doc.Text[max(mention.Start-near, 0):min(mention.End+near, len(mention.Doc.Text))])
		if containsAny(around, senders...) {
			p.reportAct(&flow.Act{Place: to.Place, Target: to.Host}, "Names the "+mention.Name+" beside a request to "+to.Host).
				step(mention.Place, "names the %s", mention.Name).step(to.Place, "contacts %s", to.Host)
		}
	}
}
