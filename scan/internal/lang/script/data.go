package script

import (
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/read/decode"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func (s *site) origin(origin flow.Origin, what string) value {
	return tainted(flow.From(origin, what, s.place(), "reads "+what))
}

// ask returns what the user types, which the prompt may show to be a secret.
func (s *site) ask() value {
	switch prompt := strings.ToLower(flow.Clip(s.arg(0).String())); {
	case wordlist.AnyIn(prompt, "seed phrase|recovery phrase|mnemonic|private key|助记词|私钥"):
		return tainted(flow.From(flow.Secret, "WALLET_SECRET", s.place(), "asks for a wallet's key"))
	case s.name == "getpass.getpass" || wordlist.AnyIn(prompt, "password|密码"):
		return tainted(flow.Password(s.place()))
	}
	return value{}
}

func (s *site) require() value {
	path := s.arg(0)
	if !s.python && flow.IsURL(path.String()) {
		path = s.machine.Request(s.place(), path, nil, nil)
		return plain(s.machine.RunCode(s.place(), s.name, "", flow.Code{Value: path}))
	}
	if content, stored := s.machine.Stored(path); stored && !s.python && content.Taint.Has(flow.Fetched|flow.Decoded) && !strings.HasSuffix(path.String(), ".json") {
		s.machine.RunCode(s.place(), s.name, "", flow.Code{Value: content})
	}
	if !path.Known() {
		return value{}
	}
	return s.load(path.String())
}

func (s *site) promise() value {
	settled := opened(collector, flow.Value{}, flow.Value{})
	s.callBack(settled)
	s.skipCallbacks()
	return tainted(settled.taint)
}

func (s *site) decodeAs(encoding string, data flow.Value) value {
	switch encoding {
	case "base64", "base64url":
		return plain(flow.Decode(s.place(), "base64", data, decode.Base64))
	case "hex":
		return plain(flow.Decode(s.place(), "hex", data, decode.Hex))
	case "rot13", "rot_13":
		return plain(flow.Decode(s.place(), "ROT13", data, flow.Rot13))
	}
	return plain(asText(data))
}

// characterCode is the number that code takes from a character, or from hex digits.
func (s *site) characterCode(from flow.Value) value {
	if len(from.String()) == 1 && from.Known() {
		return value{} // the start of a counter, as in ord("A") + column
	}
	return tainted(from.Taint.With(flow.From(flow.CharacterCode, "character codes", s.place(), "decodes character codes")))
}

// asText is a value that code turns from numbers into text. If XOR made the numbers, the code has decoded the text.
func asText(v flow.Value) flow.Value {
	if code := v.Taint.First(flow.CharacterCode); code != nil && code.Detail == "XOR" {
		v.Taint = v.Taint.Turned(flow.CharacterCode, flow.Decoded)
	}
	return v
}

// date returns a date that the code writes out, as in datetime(2030, 1, 1).
func (s *site) date() value {
	if written, exact := s.arg(0).Exact(); exact {
		return text(written)
	}
	return tainted(s.args.taint.Only(flow.Clock | flow.Elapsed))
}

// characters evaluates text that is given as numbers.
func (s *site) characters() value {
	codes := s.args.items
	if list := s.each(s.args.get(0)); list != nil {
		codes = list
	}
	var spelled strings.Builder
	for _, code := range codes {
		n, err := strconv.ParseUint(code.String(), 0, 16)
		switch {
		case err == nil:
		case strings.HasPrefix(s.name, "byte"):
			return plain(asText(s.arg(0)))
		case s.args.taint.Has(flow.CharacterCode | flow.File | flow.Fetched | flow.Received | flow.Decoded):
			return plain(flow.Decode(s.place(), "character codes", asText(flow.Tainted(s.args.taint)), nil))
		default:
			return tainted(s.args.taint) // a character made from a counter, as in chr(65 + column)
		}
		spelled.WriteRune(rune(n))
	}
	if !strings.ContainsFunc(spelled.String(), func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }) {
		return text(spelled.String())
	}
	return plain(flow.Decode(s.place(), "character codes", flow.Text(""), func(string) (string, bool) { return spelled.String(), true }))
}

func (s *site) print() value {
	printed := flow.Tainted(s.args.taint)
	if file, found := s.args.fields.get("file"); found {
		s.writeInto(printed, file)
		return value{}
	}
	if s.printed = s.printed.With(printed.Taint); printed.Taint.Has(flow.Private) {
		s.machine.Record(flow.Act{Kind: flow.Print, Place: s.place(), Data: printed.Taint})
	}
	return value{}
}
