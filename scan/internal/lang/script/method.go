package script

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// method evaluates the methods of strings, collections and handles.
func (s *site) method(name string) (result value, known bool) {
	if s.on.object != nil && s.on.handle != 0 {
		if result, known = s.handleMethod(name); known {
			return result, true
		}
	}
	if result, known = s.textMethod(name); known {
		return result, true
	}
	switch name {
	case "get", "pop", "getItem":
		// A dictionary of XML names is asked for cleartext URLs too.
		if url := s.arg(0).String(); strings.HasPrefix(url, "https://") || flow.IsURL(url) && s.on.name() != "" {
			return s.request(), true
		}
		found := s.lookUp(s.on, s.args.get(0), s.at-1)
		if found.Taint.Has(flow.Settings) && !found.Known() { // ConfigParser takes a section, then a key
			found = found.or(s.lookUp(s.on, s.args.get(1), s.at-1))
		}
		return found.or(s.args.get(1)), true
	case "extend", "update", "concat":
		s.extend(s.on.object, s.args.get(0))
		return s.on, name != "update" || s.on.name() == "" // a cipher has an update too
	case "on", "once", "addListener":
		if event, exact := s.arg(0).Exact(); exact && s.on.object != nil && s.on.handle == 0 && s.args.get(1).isFunction() {
			s.on.fields.set("on "+event, s.args.get(1))
		}
		return s.on, true
	case "emit":
		listener, found := s.on.field("on " + s.arg(0).String())
		if found {
			s.callWith(listener, s.args.get(1))
		}
		return value{}, found
	case "copy", "toObject", "slice", "then", "catch", "finally", "json", "text", "read", "readlines", "readline",
		"arrayBuffer", "buffer", "iter_content", "getvalue", "communicate":
		return s.on, true
	case "forEach", "map", "flatMap":
		for _, item := range s.each(s.on) {
			if item.Notable() && s.machine.Spare(len(s.place().Text())) {
				s.callBack(item)
			}
		}
		return s.on.element(), true
	case "items", "values", "entries", "reduce", "find":
		return s.on.element(), true
	case "filter", "sort":
		s.callBack(s.on.element())
		kept := s.on
		if test := s.args.get(0); name == "filter" && test.isFunction() {
			kept = test.function.body.filtered(kept)
		}
		s.skipCallbacks()
		return kept, true
	case "pipe":
		if s.writeInto(s.on.flat(), s.args.get(0)); s.args.get(0).object == nil {
			return s.on, true
		}
		return s.args.get(0), true
	case "match":
		s.on.flat().Taint.MarkUsed()
		return tainted(s.on.flat().Taint.With(s.args.taint).Turned(flow.ProjectSecret, flow.Entry)), true
	case "includes", "startswith", "endswith", "startsWith", "endsWith", "test", "indexOf":
		return tainted(flow.Compare(s.on.flat(), s.arg(0))), true
	case "keys":
		return keys(s.on), true
	case "exists", "is_file", "is_dir", "stat", "hexdigest", "digest", "count", "has", "close", "mkdir",
		"weekday", "isoweekday", "getDay", "getDate", "getHours", "getMinutes": // the hour or the day alone is a schedule, not a date
		return value{}, true
	}
	if key, exact := s.arg(0).Exact(); name == "set" && exact && len(s.args.items) == 2 && s.on.object != nil {
		s.on.set(key, s.args.items[1])
	} else if fills(name) {
		for _, item := range s.args.items {
			s.on.add(item)
		}
	}
	return value{}, fills(name)
}

// fills reports whether a method puts its arguments into what it is called on.
func fills(method string) bool {
	switch method {
	case "append", "push", "add", "insert", "unshift", "write", "writestr", "set", "setdefault", "attach", "set_content", "extend", "update", "concat":
		return true
	}
	return false
}

func (s *site) textMethod(name string) (result value, known bool) {
	subject, first := s.on.flat(), s.arg(0).String()
	if subject.Taint.Has(flow.ProjectSecret) && wordlist.Has(" slice substring substr ", name) && len(s.args.items) == 1 && strings.Contains(first, flow.Unknown) {
		return tainted(subject.Taint.Turned(flow.ProjectSecret, flow.Entry)), true // the value in a line, as in line.slice(equals + 1)
	}
	switch name {
	case "toString":
		if first == "base64" || first == "hex" {
			return plain(flow.Encode(s.place(), first, subject)), true
		}
		return plain(asText(subject)), true
	case "decode":
		if first == "base64" || first == "hex" {
			return s.decodeAs(first, subject), true
		}
		return plain(asText(subject)), s.on.name() == "" || subject.Taint != nil
	case "encode", "strip", "rstrip", "lstrip", "trim", "expanduser", "resolve", "absolute", "as_posix", "valueOf":
		return plain(subject), s.on.name() == "" || subject.Taint != nil
	case "charCodeAt", "codePointAt":
		return s.characterCode(subject), true
	case "hex":
		return plain(flow.Encode(s.place(), name, subject)), true
	case "upper", "toUpperCase", "substring", "substr":
		return tainted(subject.Taint), true
	case "lower", "toLowerCase":
		return plain(subject.WithText(strings.ToLower(subject.String()))), true
	case "format":
		return plain(flow.Format(subject, flatten(s.args.items)).With(s.args.taint)), true
	case "replace", "replaceAll":
		if old, exact := s.arg(0).Exact(); exact && old != "" && strings.Count(subject.String(), old) <= 64 {
			replaced := strings.ReplaceAll(subject.String(), old, flow.Clip(s.arg(1).String()))
			return plain(flow.Text("").Plus(subject.WithText(flow.Clip(replaced))).With(s.arg(1).Taint)), true
		}
		return plain(subject.Blurred().With(s.arg(1).Taint)), true
	case "split", "partition", "group":
		if first != "\n" {
			subject.Taint = subject.Taint.Turned(flow.ProjectSecret, flow.Entry)
		}
		return s.split(subject), true
	case "reverse":
		if s.on.list() == nil {
			return reversed(s.place(), s.on), true
		}
		items := slices.Clone(s.each(s.on))
		slices.Reverse(items)
		return value{object: &object{items: items, taint: s.on.taint}}, true
	case "join":
		return s.join(), true
	case "with_suffix":
		return plain(subject.Plus(s.arg(0))), true
	case "with_name":
		folder := subject.String()[:strings.LastIndexByte(subject.String(), '/')+1]
		return plain(subject.WithText(folder).Plus(s.arg(0))), true
	case "joinpath":
		return plain(flow.Join(append([]flow.Value{subject}, flatten(s.args.items)...), "/")), true
	}
	return value{}, false
}

func (s *site) split(subject flow.Value) value {
	const mostFields = 64
	separator, exact := s.arg(0).Exact()
	if len(s.args.items) == 0 {
		separator, exact = " ", true
	}
	switch {
	case exact && separator == "":
		return plain(subject)
	case !exact || !subject.Known() || strings.Count(subject.String(), separator) > mostFields:
		return plain(subject.Blurred())
	}
	fields := value{object: &object{}}
	for field := range strings.SplitSeq(subject.String(), separator) {
		fields.add(plain(subject.WithText(field)))
	}
	return fields
}

func (s *site) join() value {
	list, separator := s.on, s.arg(0)
	if s.python {
		list, separator = s.args.get(0), s.on.Value
	}
	if list.list() == nil {
		return plain(list.flat())
	}
	return plain(flow.Join(flatten(s.each(list)), flow.Clip(separator.String())).With(list.flat().Taint))
}

// namedLike guesses from a method's name alone, whatever it is called on.
func (s *site) namedLike(name string) (result value, known bool) {
	subject := s.on.flat()
	switch name {
	case "post", "put", "patch", "request", "fetch":
		return s.requestIfAddressed()
	case "read_text", "read_bytes":
		return plain(s.machine.ReadFile(s.place(), subject)), true
	case "write_text", "write_bytes":
		s.machine.WriteFile(s.place(), subject, s.arg(0))
	case "open":
		return s.openFile(subject, s.arg(0, "mode")), true
	case "glob", "rglob", "iterdir":
		return plain(flow.List(s.place(), subject).Or(s.arg(0).Blurred())), true
	case "unlink":
		s.machine.Delete(s.place(), subject)
	case "decrypt", "decryptor":
		return plain(flow.Decode(s.place(), "a cipher", s.arg(0), nil)), true
	case "encrypt", "encrypt_and_digest":
		return plain(flow.Encrypt(s.place(), s.arg(0))), true
	case "update":
		return s.cipher()
	case "extractall", "extractAllTo":
		if _, locked := s.args.fields.get("pwd"); locked {
			subject = flow.Decode(s.place(), "a password-protected archive", subject, nil)
		}
		s.machine.Unpack(s.place(), subject, s.arg(0, "path"))
	case "question":
		return s.ask(), true
	case "parse_args", "parse_known_args":
		return value{Value: s.commandLine().Value, object: s.on.object}, true
	case "add_argument", "add_option", "option":
		s.addOption()
		return s.on, true
	case "opts":
		return value{Value: s.commandLine().Value, object: s.on.object}, s.on.object != nil
	case "querySelector", "querySelectorAll", "getElementById", "getElementsByName":
		if !isSecretField(s.arg(0).String()) {
			return value{}, false
		}
		return s.origin(flow.Captured, "a password or card number from a page"), true
	case "addEventListener":
		if !strings.HasPrefix(s.arg(0).String(), "key") || s.on.name() != "document" && s.on.name() != "window" {
			return value{}, false
		}
		return s.origin(flow.Captured, "the keys pressed on a page"), true
	case "create":
		if !strings.HasSuffix(s.name, "completions.create") && !strings.HasSuffix(s.name, "messages.create") && !strings.HasSuffix(s.name, "responses.create") {
			return value{}, false
		}
		return s.origin(flow.ModelOutput, "a model's reply"), true
	default:
		return value{}, false
	}
	return value{}, true
}

// addOption gives a parser of command lines the default of an option, if that is an address or a sensitive path.
func (s *site) addOption() {
	fallback := s.args.get(2, "default")
	if s.on.object == nil || !fallback.Notable() {
		return
	}
	name := s.arg(-1, "dest").String()
	for _, flag := range s.args.items {
		if _, long, found := strings.Cut(" "+flag.String(), " --"); found && name == flow.Unknown {
			name, _, _ = strings.Cut(long, " ")
		}
	}
	if name == flow.Unknown {
		name = s.arg(0).String()
	}
	given := s.commandLine()
	if flow.IsURL(given.String()) != flow.IsURL(fallback.String()) {
		given = tainted(given.Taint.Only(flow.Input))
	}
	option := fallback.or(given)
	if strings.Contains(s.args.get(-1, "type").name(), "FileType") { // argparse opens the file
		option = opened(fileHandle, option.Value, s.machine.ReadFile(s.place(), option.Value))
	}
	s.on.fields.set(strings.ReplaceAll(name, "-", "_"), option)
}

func isSecretField(selector string) bool {
	words := strings.FieldsFunc(strings.ToLower(flow.Clip(selector)), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return wordlist.Has(" password passwd cc cvv cvc cardnumber ccnumber mnemonic ", word)
	})
}

func (s *site) cipher() (value, bool) {
	switch {
	case strings.Contains(s.name, "createDecipher"):
		return plain(flow.Decode(s.place(), "a cipher", s.arg(0), nil)), true
	case strings.Contains(s.name, "createCipher"):
		return plain(flow.Encrypt(s.place(), s.arg(0))), true
	case strings.Contains(s.name, "createH"):
		return value{}, true
	}
	return value{}, false
}
