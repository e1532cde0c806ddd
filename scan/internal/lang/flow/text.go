package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// Decode returns the result of decoding a value. Decoder works out its text, and may be nil.
func Decode(at source.Place, encoding string, v Value, decoder func(string) (string, bool)) Value {
	decoded := Tainted(v.Taint.With(From(Decoded, encoding, at, "decodes "+encoding)))
	if text, exact := v.Exact(); exact && decoder != nil {
		if plain, ok := decoder(strings.TrimSpace(text)); ok {
			return unveil(at, decoded.WithText(plain))
		}
	}
	return decoded
}

func unveil(at source.Place, v Value) Value {
	const longestAddress = 512
	if text := strings.TrimSpace(v.String()); len(text) < longestAddress && strings.Contains(text, ".") && !strings.ContainsAny(text, " \n") {
		return v.With(From(Unveiled, text, at, "decodes "+text))
	}
	return v
}

// Encode returns the result of making a value unreadable.
func Encode(at source.Place, encoding string, v Value) Value {
	return Tainted(v.Taint.Only(^Decoded).Through(at, "encoded with", encoding).With(From(Encoded, encoding, at, "encodes with "+encoding)))
}

// Encrypt returns the result of encrypting a value.
func Encrypt(at source.Place, v Value) Value {
	return Encode(at, "a cipher", v).With(From(Encrypted, "", at, "encrypts it"))
}

// Password is the origin of one that the user is asked to type.
func Password(at source.Place) Taint { return From(Secret, "PASSWORD", at, "asks for a password") }

// List returns a name found in a folder.
func List(at source.Place, folder Value) Value {
	return folder.Plus(Text("/" + Unknown)).With(From(Listed, folder.String(), at, "lists "+Show(folder.String())))
}

// Reverse is a decoder for text written backwards.
func Reverse(text string) (string, bool) {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes), true
}

// Rot13 is a decoder for text whose letters are shifted by thirteen.
func Rot13(text string) (string, bool) {
	return strings.Map(func(r rune) rune {
		if letter := r | 0x20; letter >= 'a' && letter <= 'z' {
			return r - letter + 'a' + (letter-'a'+13)%26
		}
		return r
	}, text), true
}

// Unescaped resolves backslash escapes. Text that spells out its letters that way counts as decoded.
func Unescaped(at source.Place, v Value) Value {
	const disguise = 4
	text, letters := v.String(), 0
	plain := make([]byte, 0, len(text))
	for {
		before, escape, found := strings.Cut(text, `\`)
		if plain = append(plain, before...); !found || escape == "" {
			break
		}
		quote := byte('"')
		if escape[0] == '\'' {
			quote = '\''
		}
		r, _, rest, err := strconv.UnquoteChar(text[len(before):], quote)
		switch {
		case escape[0] == '\n':
			text = escape[1:]
		case err != nil || r == 0:
			plain, text = append(plain, '\\'), escape
		default:
			if plain, text = append(plain, string(r)...), rest; r|0x20 >= 'a' && r|0x20 <= 'z' {
				letters++
			}
		}
	}
	if v = v.WithText(string(plain)); letters >= disguise {
		return unveil(at, v.With(From(Decoded, "escapes", at, "spells out text in escapes")))
	}
	return v
}

// Format fills the "%s" and "{}" gaps of a template, in order.
func Format(template Value, args []Value) Value {
	var parts []Value
	text, used := template.String(), 0
	for from := 0; ; {
		n := strings.IndexAny(text[from:], "%{")
		if from += n; n < 0 || from+1 == len(text) {
			break
		}
		length := gapLength(text[from:])
		if length == 0 {
			from++
			continue
		}
		parts = append(parts, Text(text[:from]), Value{})
		if used < len(args) {
			parts[len(parts)-1] = args[used]
		}
		text, from, used = text[from+length:], 0, used+1
	}
	return Join(append(parts, Text(text)), "").With(template.Taint).With(Taints(args))
}

func gapLength(text string) int {
	const longestName = 24
	if text[0] == '%' {
		if strings.IndexByte("sdbrq", text[1]) >= 0 {
			return 2
		}
		return 0
	}
	end := strings.IndexAny(text[1:min(len(text), longestName)], "}\" \n{")
	if end < 0 || text[1+end] != '}' {
		return 0
	}
	return end + 2
}
