package view

import (
	"fmt"
	"strconv"
	"strings"
)

// Number writes n with commas between its thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count writes n with the words that suit it.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Number(n) + " " + many
}

// Some lists the first few items, and counts the rest.
func Some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(items[:most], ", "), Number(len(items)-most))
}

// FromReview reports whether a rule is one of the model review's.
func FromReview(ruleID string) bool { return strings.HasPrefix(ruleID, "SEM0") }

// FromLookup reports whether a rule is one of the dependency look-up's.
func FromLookup(ruleID string) bool { return strings.HasPrefix(ruleID, "OSV0") }

// Clip shortens text to at most so many bytes, with an ellipsis if any is lost.
func Clip(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest-len("…")], "") + "…"
}
