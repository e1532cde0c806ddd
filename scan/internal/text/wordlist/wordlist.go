// Package wordlist searches short lists that are written as one string, and so cost nothing at start-up.
package wordlist

import "strings"

// Has reports whether the word is one of those between the list's spaces.
func Has(list, word string) bool {
	for at := 0; word != ""; {
		n := strings.Index(list[at:], word)
		if n < 0 {
			break
		}
		start, end := at+n, at+n+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		at = start + 1
	}
	return false
}

// FirstIn returns the first of the phrases between the list's bars that the text holds, or "".
func FirstIn(text, list string) string {
	for phrase := range strings.SplitSeq(list, "|") {
		if strings.Contains(text, phrase) {
			return phrase
		}
	}
	return ""
}

// AnyIn reports whether the text holds any of the phrases between the list's bars.
func AnyIn(text, list string) bool { return FirstIn(text, list) != "" }
