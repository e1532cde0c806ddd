package source

import "sort"

// Region is a stretch of a document with one role.
type Region struct {
	Kind RegionKind
	Span
	// Info is a fence's info string.
	Info string
}

// RegionKind is the role of a region.
type RegionKind uint8

// A Markdown document has the first group of regions. A script has Comment and
// Literal ones, and the rest of it is Code. Other documents are all Data.
const (
	Data RegionKind = iota
	Paragraph
	Heading
	Frontmatter
	// Fence is the content of a fenced or indented code block.
	Fence

	Code
	Comment
	Literal
)

// RegionAt returns the region that holds the offset. Between regions it
// returns an empty one, of the kind that the document's language implies.
func (d *Document) RegionAt(offset int) Region {
	if i := d.RegionIndex(offset); i < len(d.Regions) && d.Regions[i].Holds(offset) {
		return d.Regions[i]
	}
	gap := Region{Span: Span{offset, offset}}
	switch {
	case d.Language == Markdown:
		gap.Kind = Paragraph
	case d.Language.IsCode():
		gap.Kind = Code
	}
	return gap
}

// RegionIndex returns the index of the first region that ends after the offset.
func (d *Document) RegionIndex(offset int) int {
	return sort.Search(len(d.Regions), func(i int) bool { return d.Regions[i].End > offset })
}

// IsCode reports whether the language is one that programs are written in.
func (l Language) IsCode() bool {
	return l == Shell || l == Python || l == JavaScript || l == PowerShell || l == OtherCode
}
