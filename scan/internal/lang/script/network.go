package script

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// isClient reports whether a name is an HTTP library's verb, as in "requests.Session().post".
func isClient(name string) bool {
	library, _, _ := strings.Cut(name, ".")
	switch library {
	case "requests", "axios", "got", "ky", "superagent", "needle", "undici", "$", "request":
		return isVerb(name[strings.LastIndexByte(name, '.')+1:]) && (library != "request" || strings.Count(name, ".") == 1)
	}
	return false
}

func isVerb(word string) bool {
	switch word {
	case "get", "post", "put", "patch", "delete", "head", "request", "stream", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD":
		return true
	}
	return false
}

func isCredentialOption(name string) bool {
	switch name {
	case "headers", "auth", "cookies", "api_key", "apiKey", "token", "credentials", "password":
		return true
	}
	return false
}

func isTransportOption(name string) bool {
	switch name {
	case "url", "uri", "hostname", "host", "path", "port", "method", "timeout", "verify", "cert", "key", "ca", "proxies", "agent", "context", "signal":
		return true
	}
	return false
}

// requestIfAddressed treats a method such as "post" as a request, if its arguments or its object hold a URL.
func (s *site) requestIfAddressed() (value, bool) {
	for _, v := range []flow.Value{s.arg(0, "url"), s.arg(1), s.on.Value} {
		if flow.IsURL(v.String()) {
			return s.request(), true
		}
	}
	return value{}, false
}

func (s *site) request() value {
	rest := s.args.items
	if len(rest) > 1 && isVerb(rest[0].String()) || len(rest) > 1 && strings.HasSuffix(s.name, ".request") && !strings.HasPrefix(s.name, "http.") && s.python {
		rest = rest[1:]
	}
	address := s.address(rest)
	if len(rest) > 0 && rest[0].is(webHandle) {
		if s.writeInto(s.arg(1, "data"), rest[0]); s.python {
			return rest[0]
		}
	}
	var data, auth flow.Taint
	var body []flow.Value
	sort := func(options *object) {
		for _, option := range options.fields.entries {
			if isCredentialOption(option.key) {
				auth = auth.With(option.flat().Taint)
			} else if !isTransportOption(option.key) {
				data = data.With(option.flat().Taint)
				if wordlist.Has(" data json body files content params ", option.key) {
					body = option.leaves(body)
				}
			}
		}
	}
	sort(&s.args.object)
	for i, item := range rest {
		if isOptions(item) && !s.python {
			sort(item.object)
		} else if i > 0 {
			if data = data.With(item.flat().Taint); !item.isFunction() {
				body = item.leaves(body)
			}
		}
	}
	s.machine.Contact(s.place(), address.String(), body...)
	return opened(webHandle, address, s.machine.Request(s.place(), address, data, auth))
}

// leaves appends the values of a dictionary's first fields, or else the value itself.
func (v value) leaves(to []flow.Value) []flow.Value {
	if v.object == nil || len(v.fields.entries) == 0 {
		return append(to, v.flat())
	}
	for _, f := range v.fields.entries[:min(len(v.fields.entries), considered)] {
		to = append(to, f.flat())
	}
	return to
}

func isOptions(v value) bool {
	for _, name := range []string{"method", "headers", "hostname", "body", "auth", "uri"} {
		if _, found := v.field(name); found {
			return true
		}
	}
	return false
}

func (s *site) address(positional []value) flow.Value {
	address := s.arg(-1, "url")
	if len(positional) > 0 {
		address = positional[0].Or(address)
	}
	if address.Known() && !strings.HasPrefix(address.String(), "/") {
		return address
	}
	for _, name := range []string{"url", "uri"} {
		if url, found := s.option(name); found {
			return url.flat()
		}
	}
	for _, name := range []string{"hostname", "host"} {
		if host, found := s.option(name); found {
			path, _ := s.option("path")
			return flow.Text("https://").Plus(host.flat()).Plus(flow.Text("/")).Plus(path.WithText(strings.TrimPrefix(path.String(), "/")))
		}
	}
	if base := s.on.String(); flow.IsURL(base) {
		return flow.Text(strings.TrimSuffix(base, "/") + "/").Plus(address.WithText(strings.TrimPrefix(address.String(), "/")))
	}
	return address
}

func (s *site) download() value {
	path := s.arg(1, "filename", "out")
	s.machine.WriteFile(s.place(), path, s.machine.Request(s.place(), s.arg(0, "url"), nil, nil))
	return plain(path)
}

// client opens a connection that is given a host, and later what to send.
func (s *site) client() value {
	address := flow.Text("https://").Plus(s.arg(0, "host"))
	return opened(webHandle, address, s.machine.Request(s.place(), address, nil, nil))
}

func (s *site) socket() value {
	if !strings.Contains(strings.ToLower(s.name), "connect") {
		return opened(socketHandle, flow.Value{}, flow.Value{})
	}
	host := s.host(0)
	return opened(socketHandle, host, s.machine.Connect(s.place(), host, nil))
}

// host finds the host in Python's (host, port), and in JavaScript's (port, host) or options.
func (s *site) host(position int) flow.Value {
	if pair := s.args.get(position).list(); len(pair) > 0 {
		return pair[0].flat()
	}
	if host, found := s.option("host"); found {
		return host.flat()
	}
	if s.python {
		return s.arg(position)
	}
	return s.arg(position + 1)
}
