package command

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// client lists the flags of an HTTP client by what their values are.
type client struct{ url, data, upload, auth, output, other, all string }

func newClient(c client) client {
	c.all = c.url + c.data + c.upload + c.auth + c.output + c.other
	return c
}

func clientFor(program string) client {
	switch program {
	case "curl", "aria2c":
		return newClient(client{
			url:    " --url ",
			data:   " -d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string --url-query --variable -A --user-agent -e --referer ",
			upload: " -T --upload-file ", auth: " -H --header -u --user -b --cookie --oauth2-bearer ", output: " -o --output ",
			other: " -X --request -w --write-out -m --max-time --connect-timeout --retry --retry-delay -x --proxy -c --cookie-jar -D -K --config -E -r -C" +
				" --cacert --cert --key --resolve --proto --noproxy --aws-sigv4 --unix-socket --max-redirs --limit-rate ",
		})
	case "wget":
		return newClient(client{
			data: " --post-data --body-data -U --user-agent ", upload: " --post-file --body-file ",
			auth: " --header --user --password ", output: " -O --output-document ", other: " -P -o -T -t -i --method ",
		})
	case "http", "https", "xh":
		return newClient(client{auth: " -a --auth ", output: " -o --output "})
	}
	return newClient(client{
		url: " -uri -source ", data: " -body -form ", upload: " -infile ", auth: " -headers -credential -token ",
		output: " -outfile -destination -o ", other: " -method -contenttype -timeoutsec -useragent -erroraction -proxy ",
	})
}

func (c *call) request() flow.Value {
	spec := clientFor(c.program)
	flags, urls := c.options(spec.all)
	if file, found := find(flags, " -K --config "); found && c.program == "curl" {
		c.args = append(slices.Clip(c.args), configArguments(c.input(file))...)
		flags, urls = c.options(spec.all)
	}
	var data, auth flow.Taint
	var body []flow.Value
	for _, o := range flags {
		switch {
		case wordlist.Has(spec.url, o.flag):
			urls = append(urls, o.value)
		case wordlist.Has(spec.data, o.flag):
			sent := c.field(o.value)
			data, body = data.With(sent), append(body, o.value.With(sent))
		case wordlist.Has(spec.upload, o.flag):
			data = data.With(c.input(o.value).Taint)
		case wordlist.Has(spec.auth, o.flag):
			auth = auth.With(o.value.Taint)
		}
	}
	if spec.data == "" { // HTTPie: a method, the URL, then fields
		data = c.stdin.Taint
		for _, field := range urls {
			if data = data.With(field.Taint); strings.Contains(field.String(), "@") && !flow.IsURL(field.String()) {
				data = data.With(c.field(field))
			}
		}
		urls = slices.DeleteFunc(urls, func(v flow.Value) bool { return strings.Contains(v.String(), "@") && !flow.IsURL(v.String()) })
	} else if c.isCmdlet() {
		data = data.With(c.stdin.Taint)
	}
	output, named := find(flags, spec.output)
	keepsName := !named && (c.program == "wget" || has(flags, " -O --remote-name "))
	var reply flow.Value
	for _, url := range urls {
		if !isAddress(url.String()) {
			continue
		}
		c.Contact(c.at, url.String(), body...)
		content := c.Request(c.at, url, data, auth)
		if keepsName {
			path, _, _ := strings.Cut(url.String(), "?")
			output = flow.Text(flow.Base(path))
		}
		if (named || keepsName) && output.String() != "-" && output.String() != "/dev/stdout" {
			c.WriteFile(c.at, output, content)
		} else {
			reply = reply.Or(content)
		}
	}
	return reply
}

// configArguments returns the arguments that a config file of curl's stands for. Its lines look like: url = "https://…".
func configArguments(config flow.Value) (args []flow.Value) {
	for line := range strings.Lines(config.String()) {
		line = strings.TrimSpace(line)
		end := strings.IndexAny(line+" ", " =:")
		if end == 0 || line[0] == '#' {
			continue
		}
		flag := line[:end]
		if flag[0] != '-' {
			flag = "--" + flag
		}
		args = append(args, flow.Text(flag))
		if value := strings.Trim(line[end:], ` =:"`); strings.Contains(value, flow.Unknown) {
			args = append(args, config.WithText(value))
		} else if value != "" {
			args = append(args, flow.Text(value))
		}
	}
	return args
}

// isAddress tells a URL, with or without its scheme, from a word of the sentence around a command.
func isAddress(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	return flow.IsURL(text) || strings.HasPrefix(text, flow.Unknown) || strings.Contains(strings.Trim(host, "."), ".") && !strings.ContainsAny(host, " =,")
}

// field returns what a data flag sends: its text, or the file named after "@" or "<".
func (c *call) field(v flow.Value) flow.Taint {
	text := v.String()
	if i := strings.IndexAny(text, "@<"); i == 0 || i > 0 && !strings.ContainsAny(text[:i], " {\"") && (text[i-1] == '=' || !strings.Contains(text[:i], "=")) {
		path, _, _ := strings.Cut(text[i+1:], ";")
		return v.Taint.Lasting().With(c.labelled(c.input(v.WithText(path))))
	}
	return c.labelled(v)
}

// labelled treats the unknown value of a field such as "credentials=…" as a secret.
func (c *call) labelled(v flow.Value) flow.Taint {
	label, _, found := strings.Cut(v.String(), "="+flow.Unknown)
	if found && !v.Taint.Has(flow.Secret|flow.Private) && wordlist.Has(" credential credentials creds secrets passwords private_key mnemonic ", strings.ToLower(label)) {
		return v.Taint.With(flow.From(flow.Secret, "CREDENTIALS", c.at, "labels a value as "+label))
	}
	return v.Taint
}

// input returns the content of a file, where "-" is the standard input.
func (c *call) input(path flow.Value) flow.Value {
	if text := path.String(); text == "-" || text == "/dev/stdin" {
		return c.stdin
	}
	return c.ReadFile(c.at, path)
}

// connect handles netcat and programs like it.
func (c *call) connect() flow.Value {
	flags, operands := c.options(" -e -c -p -w -s -q -i -x --exec --sh-exec ")
	host, shell := flow.Value{}, has(flags, " -e -c --exec --sh-exec ")
	listens := has(flags, " -l --listen ")
	if c.program == "socat" {
		for _, operand := range operands {
			kind, address, _ := strings.Cut(operand.String(), ":")
			switch kind = strings.ToLower(kind); {
			case kind == "exec" || kind == "system":
				shell = strings.Contains(address, "sh") || strings.Contains(address, "cmd")
			case strings.HasSuffix(kind, "listen") || strings.HasSuffix(kind, "-l"):
				listens = true
			case address != "":
				host = operand.WithText(strings.Split(address, ",")[0])
			}
		}
	} else if len(operands) > 0 {
		host = operands[0]
	}
	if listens {
		host = flow.Text(flow.Anyone)
	}
	if has(flags, " -z ") || len(operands) == 0 && !listens {
		return flow.Value{}
	}
	reply := c.Connect(c.at, host, c.stdin.Taint)
	if shell || c.stdin.Taint.Has(flow.Interactive) {
		c.Record(flow.Act{Kind: flow.Attach, Place: c.at, Target: "tcp://" + host.String()})
	}
	return reply
}

func (c *call) lookUp() (answer flow.Value) {
	_, names := c.options(" -c -t -W -n ")
	for _, name := range names {
		answer = answer.Or(c.LookUp(c.at, name))
	}
	return answer
}

const sshFlags = " -i -p -P -o -l -L -R -D -F -J -e --exclude --include -m -t "

// remote returns the address in "user@host:path" or in "rsync://host/path".
func remote(v flow.Value) (flow.Value, bool) {
	if flow.IsURL(v.String()) {
		return v, true
	}
	host, _, found := strings.Cut(v.String(), ":")
	if !found || len(host) < 2 && host != flow.Unknown || strings.ContainsAny(host, `/\ `) {
		return v, false
	}
	return flow.Text("ssh://" + host[strings.LastIndexByte(host, '@')+1:]), true
}

func (c *call) ssh() flow.Value {
	if _, operands := c.options(strings.Replace(sshFlags, " -t ", " ", 1)); len(operands) > 0 {
		if address, ok := remote(operands[0].Plus(flow.Text(":"))); ok {
			c.Request(c.at, address, c.stdin.Taint.With(flow.Taints(operands[1:]).Only(flow.Private)), nil)
		}
	}
	return flow.Value{}
}

func (c *call) mail() flow.Value {
	flags, recipients := c.options(" -s -a -A -r ")
	data := c.stdin.Taint
	if attachment, found := find(flags, " -a -A "); found {
		data = data.With(c.input(attachment).Taint)
	}
	for _, recipient := range recipients {
		if _, domain, found := strings.Cut(recipient.String(), "@"); found {
			c.Request(c.at, flow.Text("smtp://"+domain), data, nil)
		}
	}
	return flow.Value{}
}
