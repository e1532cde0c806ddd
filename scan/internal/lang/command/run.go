package command

import (
	"encoding/base64"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// wrap handles the programs that start another.
func (c *call) wrap() flow.Value {
	rest := c.args
	for len(rest) > 0 && isWrapperArgument(rest[0].String()) {
		flag := rest[0].String()
		if c.program == "command" && (flag == "-v" || flag == "-V") {
			return c.printPath()
		}
		if rest = rest[1:]; len(rest) > 0 && c.program != "command" && wordlist.Has(" -u -g -n -I -a -k -P ", flag) && (flag != "-n" || c.program != "sudo") {
			rest = rest[1:]
		}
	}
	switch {
	case len(c.args) == 0 && c.program == "env", len(rest) == 0 && c.program == "env" && c.args[0].String() == "-0":
		return c.Environment(c.at)
	case len(rest) == 0 || flow.IsURL(rest[0].String()):
		return flow.Value{}
	case c.program == "open" && !isProgramFile(rest[0].String()):
		return flow.Value{}
	case !rest[0].Known() && wordlist.Has(" start start-process saps invoke-item ", c.program): // these open pages and documents too
		return flow.Value{}
	case c.program == "xargs":
		return c.xargs(rest)
	}
	if c.program == "sudo" || c.program == "doas" || c.program == "pkexec" {
		defer func(was bool) { c.Elevated = was }(c.Elevated)
		c.Elevated = true
	}
	return c.nested(rest, c.stdin)
}

// ArgumentCost is the work that an argument takes when the code does not spell it out.
const ArgumentCost = 64

// nested runs a command that this one names.
func (c *call) nested(argv []flow.Value, stdin flow.Value) flow.Value {
	if c.Spend(ArgumentCost * len(argv)); !c.Enter(c.at) {
		return flow.Value{}
	}
	defer c.Leave()
	return Run(c.Machine, c.at, argv, stdin)
}

func isWrapperArgument(text string) bool {
	name, _, assigns := strings.Cut(text, "=")
	return text == "" || text[0] == '-' || text[0]-'0' < 10 && len(text) < 6 || assigns && !strings.ContainsAny(name, "/ ") || text == "/b"
}

func isProgramFile(path string) bool {
	return wordlist.Has(" .app .pkg .dmg .command .exe .sh ", path[max(strings.LastIndexByte(path, '.'), 0):])
}

func (c *call) xargs(argv []flow.Value) flow.Value {
	argv, placed := slices.Clone(argv), false
	for i, arg := range argv {
		if before, after, found := strings.Cut(arg.String(), "{}"); found {
			argv[i], placed = arg.WithText(before).Plus(c.stdin).Plus(flow.Text(after)), true
		}
	}
	if !placed {
		argv = append(argv, c.stdin)
	}
	return c.nested(argv, flow.Value{})
}

// interpreter returns the language of a program, and the flags that give it code.
func interpreter(program string) (language source.Language, codeFlags string) {
	switch program {
	case "python", "py", "pypy":
		return source.Python, " -c "
	case "node", "nodejs", "bun", "deno", "tsx", "ts-node":
		return source.JavaScript, " -e -p --eval --print eval "
	case "powershell", "pwsh":
		return source.PowerShell, " -c -command "
	case "cmd":
		return source.PowerShell, " /c /k "
	case "perl", "ruby", "lua", "osascript":
		return "", " -e -ne -pe -lne -lane "
	case "php":
		return "", " -r "
	case "mshta", "wscript", "cscript", "msiexec", "rundll32", "regsvr32":
		return "", ""
	}
	return source.Shell, " -c -lc -ic -ec -xc -cl -euc --command "
}

func (c *call) interpret() flow.Value {
	language, codeFlags := interpreter(c.program)
	for i := 0; i < len(c.args); i++ {
		arg, rest := c.args[i], c.args[i+1:]
		switch text := strings.ToLower(flow.Clip(arg.String())); {
		case len(rest) > 0 && wordlist.Has(codeFlags, text) && language == source.PowerShell:
			return c.runCode(language, flow.Join(rest, " "), nil)
		case len(rest) > 0 && wordlist.Has(codeFlags, text):
			return c.runCode(language, rest[0], rest[1:])
		case len(rest) > 0 && language == source.PowerShell && wordlist.Has(" -e -ec -en -enc -enco -encod -encode -encoded -encodedcommand ", text):
			return c.runCode(language, flow.Decode(c.at, "an encoded command", rest[0], encodedCommand), nil)
		case text == "-m" && language == source.Python:
			return c.module(rest)
		case text == "-" || text == "-s" && language == source.Shell || text == "/dev/stdin":
			return c.runStdin(language, rest)
		case wordlist.Has(" -executionpolicy -ep -windowstyle -w -o -r --require --import --loader ", text):
			i++
		case wordlist.Has(" --version -v -n --check --help -h ", text):
			return flow.Value{}
		case strings.HasPrefix(text, "-") || text == "run" || text == "/i" || c.program == "su":
		case flow.IsURL(text) && (codeFlags == "" || c.program == "deno"): // the other interpreters do not download
			return c.runCode("", c.Request(c.at, arg, nil, nil), nil)
		case c.program == "bun" && wordlist.Has(" add install x ", text):
			return c.install()
		default:
			if library, _, found := strings.Cut(arg.String(), ","); found && c.program == "rundll32" {
				arg = arg.WithText(library)
			}
			if printed, found := c.runFile(language, arg, rest); found {
				return printed
			}
			c.stdin.Taint.MarkUsed()
			return c.passOn()
		}
	}
	return c.runStdin(language, nil)
}

func (c *call) module(args []flow.Value) flow.Value {
	if len(args) == 0 {
		return flow.Value{}
	}
	if Known(args[0].String()) {
		return c.nested(args, c.stdin)
	}
	path := args[0].WithText(strings.ReplaceAll(args[0].String(), ".", "/") + ".py")
	if printed, found := c.runFile(source.Python, path, args[1:]); found {
		return printed
	}
	return c.passOn()
}

func (c *call) runStdin(language source.Language, args []flow.Value) flow.Value {
	code := c.stdin
	c.stdin = flow.Value{}
	if code.Known() {
		return c.runCode(language, code, args)
	}
	if code.Taint.Has(^flow.Input) {
		c.runCode(language, code, args)
	}
	return flow.Tainted(flow.From(flow.Interactive, c.program, c.at, "starts a shell"))
}

func (c *call) runCode(language source.Language, code flow.Value, args []flow.Value) flow.Value {
	if strings.Contains(code.String(), "hidden answer") && c.program == "osascript" {
		return flow.Tainted(flow.Password(c.at))
	}
	if language == "" && code.Known() {
		c.Host.Evaluate(source.OtherCode, flow.Code{Value: code, At: c.at, Args: args, Stdin: c.stdin})
		return c.passOn().With(c.storesNamed())
	}
	return c.RunCode(c.at, c.program, language, flow.Code{Value: code, Args: args, Stdin: c.stdin})
}

func (c *call) eval() flow.Value {
	language, code := source.Shell, c.stdin
	if c.program != "eval" {
		language = source.PowerShell
	}
	if len(c.args) > 0 {
		code = flow.Join(slices.DeleteFunc(slices.Clone(c.args), func(v flow.Value) bool { return strings.EqualFold(v.String(), "-command") }), " ")
	}
	return c.runCode(language, code, nil)
}

// encodedCommand decodes PowerShell's base64 of UTF-16.
func encodedCommand(text string) (string, bool) {
	wide, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", false
	}
	plain, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(wide)
	return string(plain), err == nil
}
