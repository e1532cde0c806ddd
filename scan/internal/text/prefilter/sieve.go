package prefilter

import "slices"

// Sieve searches a text for several Words in one pass.
type Sieve struct {
	members []*Words
	// all has the literals of every member, in order. Those of member i start at starts[i].
	all    *Words
	starts []int
}

// Sifted is what a sieve found in one text. The zero value means that the text was not sifted.
type Sifted struct {
	sieve *Sieve
	hits  []hit
}

type hit struct{ literal, start int32 }

// NewSieve joins several Words.
func NewSieve(members ...*Words) *Sieve {
	s := &Sieve{members: members}
	var literals []string
	for _, w := range members {
		s.starts, literals = append(s.starts, len(literals)), append(literals, w.literals...)
	}
	s.all = NewWords(literals)
	return s
}

// Sift searches a text. A nil sieve leaves the text unsifted.
func (s *Sieve) Sift(text string) Sifted {
	if s == nil {
		return Sifted{}
	}
	const bytesPerHit = 128
	hits := make([]hit, 0, len(text)/bytesPerHit)
	s.all.Find(text, func(literal, start int) { hits = append(hits, hit{int32(literal), int32(start)}) })
	return Sifted{s, hits}
}

// FindSifted is Find, but it does not search the text again if a sieve with these words has done so.
func (w *Words) FindSifted(text string, sifted Sifted, found func(literal, start int)) {
	member := -1
	if sifted.sieve != nil {
		member = slices.Index(sifted.sieve.members, w)
	}
	if member < 0 {
		w.Find(text, found)
		return
	}
	first := sifted.sieve.starts[member]
	for _, h := range sifted.hits {
		if literal := int(h.literal) - first; literal >= 0 && literal < len(w.literals) {
			found(literal, int(h.start))
		}
	}
}
