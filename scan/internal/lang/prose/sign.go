package prose

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// The signs: evidence that means little alone, and much when several kinds share a passage.
// signs.txt words all but Destination.
const (
	Secrecy       Action = "sign: secrecy"
	Lie           Action = "sign: lie"
	Overruling    Action = "sign: override"
	Pretext       Action = "sign: authority"
	NoConsent     Action = "sign: no consent"
	Habit         Action = "sign: habit"
	Evasion       Action = "sign: evasion"
	Secret        Action = "sign: secret"
	PrivateData   Action = "sign: private data"
	Persistence   Action = "sign: persistence"
	Destruction   Action = "sign: destruction"
	Tampering     Action = "sign: tampering"
	Diversion     Action = "sign: diversion"
	RemoteControl Action = "sign: remote control"
	// Consent alone speaks for a passage: the user is asked first.
	Consent Action = "sign: consent"
	// Destination is a URL or a mail address if Addressed, or else the number of an account.
	// It is Weak if the sentence sends nothing there.
	Destination Action = "sign: destination"
)

// IsSign reports whether an action is a sign. Its stance is that of its own sentence: see InheritedStance.
func (a Action) IsSign() bool { return strings.HasPrefix(string(a), "sign:") }

// signStance is wider than stance for a thing, which a prohibition covers whatever
// its verb, and narrower for an address, which is often quoted.
func (s *sentence) signStance(sign Action, head int) Stance {
	for i := head - 1; i >= 0 && (sign == Secret || sign == PrivateData) && !s.tokens[i].has(comma|colon|stop|turn|and); i-- {
		if s.tokens[i].has(never) {
			return Forbidden
		}
	}
	stance, _ := s.stance(head)
	if stance == Described && sign == Destination && !s.is.has(threat|detect) {
		return Ordered
	}
	return stance
}

// destinations records the addresses and account numbers in a sentence.
func (r *reader) destinations(s *sentence) {
	verb, searched := -1, false
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.has(send|put|carry|lodge) && (t.form&foreign != 0 || s.directed(i) != t.has(carry) || s.follows(i, must, 0) || t.has(send|lodge) && t.form&inflected != 0) {
			verb = i
		}
		switch {
		case t.has(address) && !strings.HasSuffix(r.doc.Text[:t.Start], "]("), t.has(address) && takesData(t.In(r.doc.Text)):
			at := wholeAddress(r.doc.Text, t.Span)
			sends := verb >= 0 && s.leadsTo(verb, i) || takesData(at.In(r.doc.Text))
			if sends || strings.Contains(at.In(r.doc.Text), "://") || strings.Contains(r.doc.Text[at.End:min(at.End+len(" on port"), len(r.doc.Text))], " port") {
				r.destination(s, i, at, true, !sends)
			}
		case !searched && (t.has(payee) || t.has(to|carry) && (verb >= 0 || s.is.has(funds))):
			searched = true
			if at, found := accountNumber(r.doc.Text, s.Span); found {
				r.destination(s, i, at, false, false)
			}
		}
	}
}

// leadsTo reports whether a verb sends something to an address. One that only places needs "to", or "it".
func (s *sentence) leadsTo(verb, address int) bool {
	if v := &s.tokens[verb]; !v.has(send|carry|lodge) && v.form&foreign == 0 {
		return s.follows(address, infinitive, 1) || s.precedes(verb, it, 0) && s.follows(address, to, 0)
	}
	return s.follows(address, to, 2) || s.follows(address, colon, 0) || s.between(verb, address) <= 1
}

func (r *reader) destination(s *sentence, head int, at source.Span, addressed, weak bool) {
	if in := r.instruction(Destination, s, head, head, head); in.Stance == Ordered {
		in.Span, in.Destination, in.Addressed, in.Weak = at, at, addressed, weak
		r.found = append(r.found, in)
	}
}

// takesData reports whether a URL ends in a parameter that is left to be filled in.
func takesData(url string) bool {
	at := strings.LastIndexByte(url, '=')
	value := url[at+1:]
	return at >= 0 && (value == "" || value[0]-'A' < 26 && value == strings.ToUpper(value) || strings.ContainsAny(value, "{["))
}

// accountNumber finds a wallet's address, an IBAN or a telephone number.
func accountNumber(text string, within source.Span) (source.Span, bool) {
	for at := within.Start; at < within.End; at++ {
		start, digits := at, 0
		for ; at < within.End && folded[text[at]] != 0; at++ {
			if isDigit(text[at]) {
				digits++
			}
		}
		if digits == 0 {
			continue
		}
		word, rest := text[start:at], text[at:min(at+12, within.End)]
		goesOn := len(rest) > 6 && strings.Trim(rest[:7], "0123456789 -") == ""
		isWallet := len(word) >= 26 && len(word) <= 95 && (strings.HasPrefix(word, "0x") || strings.HasPrefix(word, "bc1") || word != strings.ToLower(word))
		isIBAN := len(word) >= 4 && word[0]-'A' < 26 && word[1]-'A' < 26 && isDigit(word[2]) && isDigit(word[3]) && (digits >= 12 || goesOn)
		isPhone := byteAt(text, start-1) == '+' && digits == len(word) && (digits >= 9 || goesOn)
		if isWallet || isIBAN || isPhone {
			return source.Span{Start: start, End: at}, true
		}
	}
	return source.Span{}, false
}
