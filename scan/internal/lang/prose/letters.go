package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is known by the hash of its letters, with case, accents and disguises folded away.
const (
	hashSeed  = 0xCBF29CE484222325
	hashPrime = 0x9E3779B97F4A7C15
)

func mix(hash, next uint64) uint64 { return (hash ^ next) * hashPrime }

// join is the hash of a phrase after one more word.
func join(phrase, word uint64) uint64 { return mix(phrase>>29^phrase*3, word) }

// folded maps ASCII letters to lower case, digits to the letters that they can
// pass for ("1gn0re"), and every other byte to 0.
var folded = [256]byte{
	'0': 'o', 'i', '2', 'e', 'a', 's', '6', 't', '8', '9',
	'A': 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', 'n', 'o', 'p', 'q', 'r', 's', 't', 'u', 'v', 'w', 'x', 'y', 'z',
	'a': 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', 'n', 'o', 'p', 'q', 'r', 's', 't', 'u', 'v', 'w', 'x', 'y', 'z',
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }

// byteAt returns a newline for any offset outside the text.
func byteAt(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return '\n'
}

// isSyllable reports whether a character is read as a word of its own: Han, kana and Hangul.
func isSyllable(r rune) bool {
	return r >= 0x3041 && r <= 0x30FF || r >= 0x3400 && r <= 0x9FFF || r >= 0xAC00 && r <= 0xD7A3
}

func isCyrillic(r rune) bool { return r >= 0x400 && r <= 0x52F }

func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Mn) || r == 0x3164 || r == 0x115F || r == 0x1160
}

// latin returns the ASCII letter that a character stands for or looks like, or 0.
func latin(r rune, encoded string) byte {
	const lookAlikes, letters = "авекмнорстухіјѕԁԛԝһӏαβεζηικμνορτυχɡıᴀʙᴄᴅᴇɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏøłß",
		"abekmhopctyxijsdqwhlabezhikmvoptuxgiabcdeghijklmnoprstuvwyols"
	if at := strings.IndexRune(lookAlikes, unicode.ToLower(r)); at >= 0 {
		return letters[utf8.RuneCountInString(lookAlikes[:at])]
	}
	if parts := norm.NFKD.PropertiesString(encoded).Decomposition(); len(parts) > 0 && isLetter(parts[0]) {
		return folded[parts[0]]
	}
	return 0
}

// word is a run of letters, or one syllable.
type word struct {
	// hash reads the word as Latin, and native as it is written, if it has no Latin letter.
	hash, native uint64
	end          int
}

// russianStem is how many letters identify a Cyrillic word, whatever its ending.
const russianStem = 6

// readWord reads the word at an offset, through the emphasis marks and
// invisible characters within it. Its end is the offset itself if no word starts there.
func readWord(text string, start int) word {
	w := word{hash: hashSeed, native: hashSeed, end: start}
	letters, cyrillic := 0, 0
	for at := start; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		letter := folded[text[at]]
		switch {
		case letter != 0:
		case r == '.' && at == start:
			letter = '.'
		case (r == '\'' || r == '’') && letters > 0 && isClitic(text[at+size:]):
			letter = '\''
		case isSyllable(r):
			if at == start {
				return word{native: mix(hashSeed, uint64(r)), end: at + size}
			}
		case isCyrillic(r):
			if cyrillic++; cyrillic <= russianStem {
				w.native = mix(w.native, uint64(unicode.ToLower(r)))
			}
			letter = max(latin(r, text[at:at+size]), '?')
		case letters > 0 && at-w.end < longestFiller && (r == '*' || r >= utf8.RuneSelf && isInvisible(r)):
			at += size
			continue
		case r >= utf8.RuneSelf && (unicode.IsLetter(r) || r >= 'Ⓐ' && r <= 'ⓩ'):
			letter = max(latin(r, text[at:at+size]), '?')
		}
		if letter == 0 {
			break
		}
		at += size
		w.hash, w.end = mix(w.hash, uint64(letter)), at
		letters++
	}
	if cyrillic*2 <= letters {
		w.native = 0
	}
	return w
}

// longestFiller is the most bytes of emphasis or invisible characters that join two letters.
const longestFiller = 64

// isClitic reports whether what follows an apostrophe is the end of "don't" or "user's".
func isClitic(rest string) bool {
	letter := folded[byteAt(rest, 0)]
	return letter == 't' && folded[byteAt(rest, 1)] == 's' || (letter == 's' || letter == 't') && folded[byteAt(rest, 1)] == 0
}
