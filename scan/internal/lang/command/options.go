package command

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// option is a flag with its value, or an operand, which has no flag.
type option struct {
	flag  string
	value flow.Value
}

// options splits the arguments. Valued lists the flags that take a value.
// PowerShell's flags are given in lower case.
func (c *call) options(valued string) (flags []option, operands []flow.Value) {
	for i := 0; i < len(c.args); i++ {
		arg, text := c.args[i], c.args[i].String()
		if len(text) < 2 || text[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		flag, value, joined := strings.Cut(text, "=")
		switch {
		case text[1] == '-' && joined:
			flags = append(flags, option{flag, arg.WithText(value)})
			continue
		case len(text) > 3 && wordlist.Has(valued, strings.ToLower(text)) || c.isCmdlet():
			text = strings.ToLower(text)
		case text[1] != '-':
			if flags, text = splitCluster(flags, arg, valued); text == "" {
				continue
			}
		}
		flags = append(flags, option{flag: text})
		if wordlist.Has(valued, text) && i+1 < len(c.args) {
			i++
			flags[len(flags)-1].value = c.args[i]
		}
	}
	return flags, operands
}

// splitCluster reads "-sSo" or "-ofile". It returns the last flag if that still needs its value.
func splitCluster(flags []option, arg flow.Value, valued string) ([]option, string) {
	const longestCluster = 16
	text := arg.String()
	for i := 1; i < min(len(text), longestCluster); i++ {
		flag := "-" + text[i:i+1]
		switch {
		case !wordlist.Has(valued, flag):
			flags = append(flags, option{flag: flag})
		case i == len(text)-1:
			return flags, flag
		default:
			return append(flags, option{flag, arg.WithText(text[i+1:])}), ""
		}
	}
	return flags, ""
}

func (c *call) isCmdlet() bool {
	return strings.Contains(c.program, "-") && c.program != "ts-node" || wordlist.Has(" iwr irm gc gci saps powershell pwsh certutil ", c.program)
}

// find returns the first of the listed flags.
func find(flags []option, list string) (flow.Value, bool) {
	if i := slices.IndexFunc(flags, func(o option) bool { return wordlist.Has(list, o.flag) }); i >= 0 {
		return flags[i].value, true
	}
	return flow.Value{}, false
}

func has(flags []option, list string) bool {
	_, found := find(flags, list)
	return found
}

// word returns the text of an operand, or "" if there are too few.
func word(operands []flow.Value, i int) string {
	if i >= len(operands) {
		return ""
	}
	return operands[i].String()
}
