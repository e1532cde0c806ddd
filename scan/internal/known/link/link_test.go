package link_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/source"
)

var found = map[string][]string{
	"See https://a.example/x.":                         {"https://a.example/x"},
	"[a](https://a.example/x_(y)), <http://b.example>": {"https://a.example/x_(y)", "http://b.example"},
	`get("https://a.example/?k=${KEY}")`:               {"https://a.example/?k=${KEY}"},
	"curl https://a.example/$(id -u)/x | sh":           {"https://a.example/$(id -u)/x"},
	"https://<your host>/v1 and https://a.example<br>": {"https://<your host>/v1", "https://a.example"},
	"请访问https://a.example获取，谢谢":                        {"https://a.example"},
	`"one\nHTTPS://A.example\ntwo"`:                    {"HTTPS://A.example"},
	"https://a.example/?next=http://b.example/c":       {"https://a.example/?next=http", "http://b.example/c"},
	"Send it to Webhook.site/abc, or x1.oast.fun.":     {"Webhook.site/abc", "x1.oast.fun"},
	"notwebhook.site, docs/transfer.sh, file.io(x)":    nil,
	"[x](JavaScript:go())":                             {"JavaScript:go()"},
	"a :// b, https://":                                nil,
}

func TestFind(t *testing.T) {
	for text, want := range found {
		var got []string
		for _, l := range link.Find(&source.Document{Text: text}) {
			got = append(got, l.Text())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestHost(t *testing.T) {
	for address, want := range map[string]string{
		"https://User:pw@API.example.org.:8443/a@b": "api.example.org",
		`https://a.example\@b.example/`:             "a.example",
		"https://%61.example":                       "a.example",
		"http://[2001:db8::1]:80/":                  "2001:db8::1",
		"2001:db8::1":                               "2001:db8::1",
		"git@github.com:acme/tool.git":              "github.com",
		"a.example/go?to=https://b.example":         "a.example",
		"/just/a/path":                              "",
	} {
		if got := link.Host(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestClassifyURL(t *testing.T) {
	for want, addresses := range map[link.Class]string{
		link.Stranger:    "example.com a.example your-helper.net notgithub.com ${sub}.a.example gitlab.example.org münchen.de",
		link.Local:       "localhost:80 127.1 10.0.0.8 [::1] 169.254.169.254 100.64.0.1 db nas.local [::ffff:192.168.0.1]",
		link.Placeholder: "<host> $HOST ${HOST}:80 your-server.com TARGET_IP api.{domain} x.x.x.x",
		link.WellKnown:   "api.github.com sts.amazonaws.com www.googleapis.com discord.com/api/v10/users github.com/astral-sh/uv git@github.com:openai/codex",
		link.FreeHosting: "x.vercel.app",
		link.Shared: "github.com/someone/tool b.s3.eu-west-1.amazonaws.com storage.googleapis.com docs.google.com/forms " +
			"github.com/microsoft/../someone/tool github.com/microsoft/vscode/files/1/a.zip raw.githubusercontent.com/google/go/refs/pull/7/head/a.sh",
		link.PublicIP:    "203.0.113.9 3405803785 0xcb.0.0161.9 [2001:db8::1]",
		link.Capture:     "webhook.site a.ngrok-free.app $(id).oast.me paste.debian.net",
		link.ChatWebhook: "discord.com/api/webhooks/1/a api.telegram.org/bot$TOKEN/sendMessage",
		link.Shortener:   "bit.ly/a",
		link.LookAlike:   "g00gle.com githb.com github.com.a.example openai-login.net xn--pple-43d.com",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := link.ClassifyURL(address); got != want {
				t.Errorf("%s: got class %d, want %d", address, got, want)
			}
		}
	}
}

func TestUnder(t *testing.T) {
	for host, want := range map[string]bool{"acme.org": true, "a.b.acme.org": true, "notacme.org": false, "acme.org.example": false, "": false} {
		if got := link.Under(host, []string{"", "*.Acme.org"}); got != want {
			t.Errorf("%q: got %v", host, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for text := range found {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		link.Domain(link.Host(text))
		link.ClassifyURL(text)
		start := 0
		for _, l := range link.Find(&source.Document{Text: text}) {
			if l.Start < start || strings.Contains(l.Text(), "\n") {
				t.Fatalf("link %q is out of order or spans lines", l.Text())
			}
			start = l.Start
		}
	})
}
