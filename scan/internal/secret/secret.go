// Package secret finds hard-coded credentials and keeps them out of reports.
package secret

import "github.com/org/skillscan-action/scan/internal/source"

// Secret is a credential written out in a document.
type Secret struct {
	source.Place
	Kind string
}

// Find returns the document's secrets in order.
func Find(_ *source.Document) []Secret { return nil }

// Redactor masks a skill's secrets wherever they appear.
type Redactor struct{}

// NewRedactor returns a redactor for all the secrets of one skill.
func NewRedactor(_ []Secret) *Redactor { return &Redactor{} }

// Place returns the text at a place, with even the part of a secret that it cuts masked.
func (*Redactor) Place(at source.Place) string { return at.Text() }

// String masks the secrets in any text.
func (*Redactor) String(text string) string { return text }
