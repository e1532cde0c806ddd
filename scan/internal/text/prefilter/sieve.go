package prefilter

import "slices"

// Sieve makes one pass over a text do for several Words.
type Sieve struct {
	members []*Words
	marks   marks
}

// Sifted are the places in a text where any of a sieve's words may be. Its zero value knows of none.
type Sifted struct {
	sieve  *Sieve
	places []int32
}

// NewSieve joins several Words.
func NewSieve(members ...*Words) *Sieve {
	s := &Sieve{members: members}
	for _, w := range members {
		for i, bits := range &w.used {
			s.marks[i] |= bits
		}
	}
	return s
}

// Sift makes the pass.
func (s *Sieve) Sift(text string) Sifted {
	const bytesPerPlace = 64
	places := make([]int32, 0, len(text)/bytesPerPlace)
	for at := s.marks.skip(text, 0); at+gramSize <= len(text); at = s.marks.skip(text, at+2) {
		places = append(places, int32(at))
	}
	return Sifted{s, places}
}

// FindSifted is Find, and is spared its own pass if the text was sifted for these words.
func (w *Words) FindSifted(text string, sifted Sifted, found func(literal, start int)) {
	if sifted.sieve == nil || !slices.Contains(sifted.sieve.members, w) {
		w.Find(text, found)
		return
	}
	for _, at := range sifted.places {
		if w.used.at(text, int(at))&1 != 0 {
			w.verify(text, int(at), gramAt(text, int(at)), found)
		}
	}
	w.verifyEnd(text, found)
}
