package osv

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// version is the first three numbers of a version. A suffix such as "-beta" is ignored.
type version [3]int

func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

// bump returns the first version that differs in one of the first count numbers: 1.3.0 for 1.2.5 and 2.
func (v version) bump(count int) (next version) {
	copy(next[:count], v[:count])
	next[count-1]++
	return next
}

// parseVersion also returns how many numbers were given: 2 for "1.2" and "1.2.x", and 0 for "latest".
func parseVersion(text string) (v version, count int) {
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "v"), ".") {
		digits := strings.TrimSuffix(part, strings.TrimLeft(part, "0123456789"))
		number, err := strconv.Atoi(digits)
		if err != nil || count == len(v) {
			break
		}
		if v[count], count = number, count+1; digits != part {
			break
		}
	}
	return v, count
}

// interval holds the versions from low up to, but not including, high.
type interval struct{ low, high version }

var anyVersion = interval{high: version{math.MaxInt}}

func (i interval) holds(v version) bool { return !v.before(i.low) && v.before(i.high) }

func (i interval) isEmpty() bool { return !i.low.before(i.high) }

func (i interval) intersect(other interval) interval {
	if i.low.before(other.low) {
		i.low = other.low
	}
	if other.high.before(i.high) {
		i.high = other.high
	}
	return i
}

// parseRange reads a range as npm or pip writes it, such as "^4.1.2 || ^5" or ">=2, <3".
// A part that it does not understand allows every version, which is the cautious reading.
func parseRange(text string) (allowed []interval) {
	for alternative := range strings.SplitSeq(text, "||") {
		if from, to, found := strings.Cut(alternative, " - "); found {
			alternative = ">=" + from + " <=" + to
		}
		result, operator := anyVersion, ""
		for term := range strings.FieldsSeq(strings.ReplaceAll(alternative, ",", " ")) {
			number := strings.TrimLeft(term, "<>=!~^")
			if operator += strings.TrimSuffix(term, number); number != "" {
				result, operator = result.intersect(comparison(operator, number)), ""
			}
		}
		allowed = append(allowed, result)
	}
	return allowed
}

func comparison(operator, number string) interval {
	v, count := parseVersion(number)
	if count == 0 {
		return anyVersion
	}
	switch operator {
	case "", "=", "==":
		return interval{v, v.bump(count)}
	case "^": // keeps the first number that is not 0
		kept := 1
		for kept < count && v[kept-1] == 0 {
			kept++
		}
		return interval{v, v.bump(kept)}
	case "~":
		return interval{v, v.bump(min(count, 2))}
	case "~=":
		return interval{v, v.bump(max(count-1, 1))}
	case ">=":
		return interval{v, anyVersion.high}
	case ">":
		return interval{v.bump(len(v)), anyVersion.high}
	case "<":
		return interval{high: v}
	case "<=":
		return interval{high: v.bump(count)}
	}
	return anyVersion
}
