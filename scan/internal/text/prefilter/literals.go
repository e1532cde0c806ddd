package prefilter

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A clause is a set of literals, in ASCII lower case, of which every match holds one.
type clause []string

const (
	shortestLiteral = 3
	largestProduct  = 48
	largestClass    = 4
)

// strength says how rare a clause's hits should be.
func (c clause) strength() int {
	const longEnough = 8
	shortest := longEnough
	for _, literal := range c {
		shortest = min(shortest, len(literal))
	}
	if shortest < shortestLiteral {
		return 0
	}
	return shortest*1024 - min(len(c), 1023)
}

// needs is what is known about the matches of an expression: all of them
// exactly, if they are few, or else clauses that each of them satisfies.
type needs struct {
	exact   clause
	clauses []clause
}

// required returns the useful clauses, strongest first.
func (n needs) required() []clause {
	if n.exact != nil {
		n.clauses = []clause{n.exact}
	}
	useful := slices.DeleteFunc(n.clauses, func(c clause) bool { return c.strength() == 0 })
	slices.SortStableFunc(useful, func(a, b clause) int { return b.strength() - a.strength() })
	return useful
}

func analyse(re *syntax.Regexp) needs {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return needs{exact: clause{""}}
	case syntax.OpLiteral:
		return literal(re)
	case syntax.OpCharClass:
		return class(re.Rune)
	case syntax.OpCapture:
		return analyse(re.Sub[0])
	case syntax.OpQuest:
		if sub := analyse(re.Sub[0]); sub.exact != nil {
			return needs{exact: append(sub.exact, "")}
		}
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return needs{clauses: analyse(re.Sub[0]).required()}
		}
	case syntax.OpConcat:
		return sequence(analyseAll(re.Sub))
	case syntax.OpAlternate:
		return choice(analyseAll(re.Sub))
	}
	return needs{}
}

func analyseAll(subs []*syntax.Regexp) []needs {
	parts := make([]needs, len(subs))
	for i, sub := range subs {
		parts[i] = analyse(sub)
	}
	return parts
}

func literal(re *syntax.Regexp) needs {
	text := string(re.Rune)
	if slices.Contains(re.Rune, utf8.RuneError) {
		return needs{}
	}
	if re.Flags&syntax.FoldCase == 0 || len(text) == len(re.Rune) {
		return needs{exact: clause{string(appendLower(nil, text))}}
	}
	parts := make([]needs, len(re.Rune))
	for i, r := range re.Rune {
		cases := []rune{r, r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			cases = append(cases, other, other)
		}
		parts[i] = class(cases)
	}
	return sequence(parts)
}

// class takes pairs of runes, each the ends of a range.
func class(ranges []rune) needs {
	var members clause
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if member := string(appendLower(nil, string(r))); !slices.Contains(members, member) {
				members = append(members, member)
			}
			if len(members) > largestClass || r == utf8.RuneError {
				return needs{}
			}
		}
	}
	return needs{exact: members}
}

func sequence(parts []needs) needs {
	var clauses []clause
	run, whole := clause{""}, true
	for _, part := range parts {
		switch {
		case part.exact == nil:
			clauses = append(append(clauses, run), part.clauses...)
			run, whole = clause{""}, false
		case len(run) > 1 && len(run)*len(part.exact) > largestProduct:
			clauses = append(clauses, run)
			run, whole = part.exact, false
		default:
			run = product(run, part.exact)
		}
	}
	if whole {
		return needs{exact: run}
	}
	return needs{clauses: append(clauses, run)}
}

func product(heads, tails clause) clause {
	joined := make(clause, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}

func choice(parts []needs) needs {
	var union clause
	if !slices.ContainsFunc(parts, func(n needs) bool { return n.exact == nil }) {
		for _, part := range parts {
			union = append(union, part.exact...)
		}
		return needs{exact: union}
	}
	for _, part := range parts {
		required := part.required()
		if len(required) == 0 {
			return needs{}
		}
		union = append(union, required[0]...)
	}
	return needs{clauses: []clause{union}}
}
