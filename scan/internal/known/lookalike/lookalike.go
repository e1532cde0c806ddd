// Package lookalike tells when one name is made to be mistaken for another.
package lookalike

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Skeleton maps a lower-case name to a form that it shares with the names that look the same.
func Skeleton(name string) string {
	name = strings.Map(latin, name)
	return strings.ReplaceAll(strings.ReplaceAll(name, "rn", "m"), "vv", "w")
}

func latin(r rune) rune {
	switch {
	case r == '0':
		return 'o'
	case r == '1' || r == 'i':
		return 'l'
	case r < unicode.MaxASCII:
		return r
	case r >= 'ａ' && r <= 'ｚ':
		return latin(r - 'ａ' + 'a')
	}
	const twins = "aаαɑàáâãäå bьƅ cсϲç dԁ eеεèéêëė gɡ hһ jјϳ kкκ lіιıӏìíîï mм nпηñ oоοօòóôõöø pрρ qԛ sѕ tтτ uυսùúûü vνѵ wԝω xхχ yуγý"
	if at := strings.IndexRune(twins, r); at >= 0 {
		return latin(rune(twins[strings.LastIndexByte(twins[:at], ' ')+1]))
	}
	return r
}

// OneSlip reports whether two names differ by one byte added, dropped or changed, or by two swapped.
func OneSlip(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b)-len(a) > 1 || a == b {
		return false
	}
	for a != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) < len(b) {
		return a == b[1:]
	}
	return a[1:] == b[1:] || a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
}

// MixesScripts reports whether one word of the name holds Latin letters beside Cyrillic, Greek or Armenian ones.
func MixesScripts(name string) bool {
	var hasLatin, hasTwin bool
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r):
			hasLatin, hasTwin = false, false
		case r < unicode.MaxASCII:
			hasLatin = true
		case unicode.In(r, unicode.Cyrillic, unicode.Greek, unicode.Armenian):
			hasTwin = true
		}
		if hasLatin && hasTwin {
			return true
		}
	}
	return false
}

// Corrections yields what a name would be without one of the slips that honest names
// almost never differ by: two letters swapped, one doubled, or one that looks like another.
func Corrections(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		const longest = 64
		if len(name) > longest {
			return
		}
		for i, r := range name {
			_, size := utf8.DecodeRuneInString(name[i:])
			before, after := name[:i], name[i+size:]
			var fixes []string
			switch {
			case r == '0' || r == '1' || r > unicode.MaxASCII && latin(r) != r:
				fixes = append(fixes, before+string(latin(r))+after)
				if latin(r) == 'l' {
					fixes = append(fixes, before+"i"+after)
				}
			case r < 'a' || r > 'z' || after == "" || after[0] < 'a' || after[0] > 'z':
			case after[0] == name[i]:
				fixes = append(fixes, before+after)
			default:
				fixes = append(fixes, before+after[:1]+name[i:i+1]+after[1:])
				if strings.HasPrefix(name[i:], "rn") {
					fixes = append(fixes, before+"m"+after[1:])
				}
			}
			for _, fix := range fixes {
				if !yield(fix) {
					return
				}
			}
		}
	}
}
