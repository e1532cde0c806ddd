// Package link finds the URLs in a text and tells what sort of place a host is.
package link

import "github.com/org/skillscan-action/scan/internal/source"

// Link is a URL in a document.
type Link struct {
	source.Place
	Host string
}

// Find returns the document's links in order.
func Find(_ *source.Document) []Link { return nil }
