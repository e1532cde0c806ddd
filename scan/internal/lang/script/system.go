package script

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func (s *site) language() source.Language {
	if s.python {
		return source.Python
	}
	return source.JavaScript
}

func (s *site) eval() value {
	if !s.python && strings.HasPrefix(s.name, "exec") {
		return s.shell()
	}
	code := s.arg(0)
	if s.name == "Function" {
		code = s.arg(len(s.args.items) - 1)
	}
	if !code.Known() {
		s.machine.Record(flow.Act{Kind: flow.Run, Place: s.place(), Target: s.name, Data: code.Taint})
		return value{}
	}
	if name, exact := code.Exact(); exact && (api(name) != nil || name == "this") {
		return external(name)
	}
	return plain(s.machine.RunCode(s.place(), s.name, s.language(), flow.Code{Value: code}))
}

// unpickle records a Run if the data was downloaded or decoded: loading it can run any code.
func (s *site) unpickle() value {
	if data := s.arg(0); data.Taint.Has(flow.Fetched | flow.Received | flow.Decoded) {
		s.machine.Record(flow.Act{Kind: flow.Run, Place: s.place(), Target: s.name, Data: data.Taint})
	}
	return tainted(s.arg(0).Taint.Only(flow.Private))
}

// loadYAML runs code in the data only with PyYAML's unsafe loaders. With no loader, old versions use one of those.
func (s *site) loadYAML() value {
	if loader := s.args.get(1, "Loader").name(); s.python && !wordlist.AnyIn(loader, "Safe|Base|Full") {
		s.unpickle()
	}
	return plain(s.arg(0).Blurred())
}

func (s *site) runFile() value {
	path := s.arg(0)
	if strings.HasPrefix(s.name, "importlib") {
		path = s.arg(1, "location")
	}
	s.machine.RunFile(s.place(), "", path, flow.Code{})
	return value{}
}

// option returns a named argument, or a field of an object among the arguments.
func (s *site) option(name string) (value, bool) {
	for _, item := range s.args.items {
		if v, found := item.field(name); found {
			return v, true
		}
	}
	return s.args.fields.get(name)
}

func (s *site) stdin() flow.Value {
	input, _ := s.option("input")
	if stream, found := s.option("stdin"); found {
		s.attach(stream.flat().Taint)
		return input.flat().Or(stream.flat())
	}
	return input.flat()
}

func (s *site) shell() value {
	line := s.arg(0, "args", "cmd")
	if s.name == "$" && !strings.Contains(s.place().Text()[:min(2, s.place().End-s.place().Start)], "`") {
		return s.unknown() // jQuery
	}
	printed := s.machine.RunCode(s.place(), flow.Shell, source.Shell, flow.Code{Value: line, Stdin: s.stdin()})
	return opened(processHandle, line, printed)
}

func (s *site) start() value {
	first := s.args.get(0, "args")
	argv := flatten(s.each(first))
	if throughShell, _ := s.option("shell"); len(argv) == 0 && strings.EqualFold(throughShell.String(), "true") && s.args.get(1).list() == nil {
		return s.shell()
	}
	switch rest := s.each(s.args.get(1)); {
	case len(argv) > 0:
	case strings.HasPrefix(s.name, "os.execv"):
		argv = append([]flow.Value{first.flat()}, flatten(rest[min(1, len(rest)):])...)
	case strings.HasPrefix(s.name, "os.execl"), strings.HasPrefix(s.name, "asyncio"):
		argv = flatten(s.args.items)
	case strings.Contains(first.String(), " ") && rest == nil:
		return s.shell()
	default:
		argv = append([]flow.Value{first.flat()}, flatten(rest)...)
	}
	return opened(processHandle, first.flat(), command.Run(s.machine, s.place(), argv, s.stdin()))
}

func (s *site) openFile(path, mode flow.Value) value {
	if strings.ContainsAny(mode.String(), "wax") && len(mode.String()) <= 4 {
		return opened(fileHandle, path, flow.Value{})
	}
	return opened(fileHandle, path, s.machine.ReadFile(s.place(), path))
}

// archiveName marks a handle that is given the paths of files, not their content.
const archiveName = "archive()"

func (s *site) archive() value {
	if buffer := s.args.get(0, "fileobj"); buffer.is(bufferHandle) {
		return buffer.named(archiveName)
	}
	file := s.openFile(s.arg(0, "name", "fileobj"), s.arg(1, "mode"))
	file.Value = file.With(s.args.taint.Lasting())
	return file.named(archiveName)
}

func (s *site) temporaryFile() value {
	path := flow.Temporary(s.place())
	file := opened(fileHandle, path, path)
	file.fields.set("name", plain(path))
	return file
}

func (s *site) copyFile() value {
	s.machine.WriteFile(s.place(), s.arg(1, "dst"), s.machine.ReadFile(s.place(), s.arg(0, "src")))
	return value{}
}
