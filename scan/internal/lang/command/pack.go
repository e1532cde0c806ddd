package command

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/read/decode"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func (c *call) transcode() flow.Value {
	flags, operands := c.options(" -in -out -k -pass -w -o --output --passphrase -md -iv -connect -r ")
	if c.program == "xxd" {
		flags, operands = c.options(" -l -c -s ")
	}
	if address, connects := find(flags, " -connect "); connects {
		return c.Connect(c.at, address, c.stdin.Taint)
	}
	output, saved := find(flags, " -out -o --output ")
	switch c.program {
	case "openssl":
		if !wordlist.Has(" enc base64 zlib ", word(operands, 0)) && !strings.HasPrefix(word(operands, 0), "aes") {
			return flow.Value{}
		}
		operands = nil
		if path, found := find(flags, " -in "); found {
			operands = []flow.Value{path}
		}
	case "tr":
		if text := strings.ToLower(word(operands, 1)); !strings.Contains(text, "n-z") {
			return flow.Tainted(c.stdin.Taint)
		}
		return flow.Decode(c.at, "ROT13", c.stdin, flow.Rot13)
	case "certutil":
		if saved = len(operands) == 2; !saved {
			return flow.Value{}
		}
		if output, operands = operands[1], operands[:1]; flow.IsURL(word(operands, 0)) {
			c.WriteFile(c.at, output, c.Request(c.at, operands[0], nil, nil))
			return flow.Value{}
		}
	}
	result := c.recode(flags, c.contents(operands))
	if saved {
		c.WriteFile(c.at, output, result)
	}
	return result
}

func (c *call) recode(flags []option, data flow.Value) flow.Value {
	decodes := has(flags, " -d -D --decode --decrypt --decompress -decode -decodehex ")
	switch {
	case c.program == "rev":
		return flow.Decode(c.at, "reversed text", data, flow.Reverse)
	case c.program == "xxd" && has(flags, " -r "):
		return flow.Decode(c.at, "hex", data, decode.Hex)
	case decodes && wordlist.Has(" base64 certutil openssl ", c.program):
		return flow.Decode(c.at, "base64", data, decode.Base64)
	case decodes || wordlist.Has(" gunzip zcat bunzip2 unxz uudecode ", c.program):
		if data.Taint.Has(flow.Fetched) {
			return data // a download is often compressed, and is judged by its source
		}
		return flow.Decode(c.at, c.program+" data", data, nil)
	case c.program == "openssl" || c.program == "gpg" && has(flags, " -c -e --symmetric --encrypt "):
		return flow.Encrypt(c.at, data)
	}
	return flow.Encode(c.at, c.program, data)
}

func (c *call) archive() flow.Value {
	if c.program == "tar" && len(c.args) > 0 && !strings.HasPrefix(word(c.args, 0), "-") {
		c.args = append([]flow.Value{flow.Text("-").Plus(c.args[0])}, c.args[1:]...)
	}
	valued := " -f --file -C -P -d --exclude -destinationpath "
	if strings.HasPrefix(c.program, "7z") || c.program == "unrar" {
		valued = " -p -o "
	}
	flags, operands := c.options(valued)
	file, named := find(flags, " -f --file ")
	unpacks := has(flags, " -x --extract ") && c.program == "tar" || wordlist.Has(" unzip unrar expand-archive ", c.program)
	if strings.HasPrefix(c.program, "7z") || c.program == "unrar" {
		unpacks, operands = word(operands, 0) != "a", operands[min(1, len(operands)):]
	}
	if destination, found := find(flags, " -destinationpath "); found && !unpacks {
		file, named = destination, true
	} else if c.program != "tar" && len(operands) > 0 {
		file, operands, named = operands[0], operands[1:], true
	}
	if !named {
		file = flow.Text("-")
	}
	if unpacks {
		content := c.input(file)
		if c.program != "tar" && has(flags, " -P -p ") && (c.program != "unzip" || has(flags, " -P ")) {
			content = flow.Decode(c.at, "a password-protected archive", content, nil)
		}
		folder, _ := find(flags, " -C -d -destinationpath ")
		c.Unpack(c.at, content, folder)
		return content
	}
	packed := flow.Tainted(c.contents(operands).Taint)
	if c.program != "tar" && has(flags, " -P -p -e ") {
		packed = flow.Encrypt(c.at, packed)
	}
	for _, original := range operands {
		if has(flags, " -m --remove-files ") && (c.program == "zip" || !has(flags, " -m ")) {
			c.Delete(c.at, original)
		}
	}
	c.WriteFile(c.at, file, packed)
	return packed
}
