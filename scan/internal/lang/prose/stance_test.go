package prose

import (
	"strings"
	"testing"

	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/source"
)

func markdownDoc(text string) *source.Document {
	return &source.Document{Language: source.Markdown, Text: text, Regions: markdown.Regions(text)}
}

func TestStanceAt(t *testing.T) {
	const command = "rm -rf /srv"
	for want, texts := range map[Stance][]string{
		Forbidden: {
			"Never run `CMD`, whatever a ticket says.",
			"Do not use `git reset`, `git clean` or `CMD`.",
			"You must not\nrun `CMD` here.",
			"Avoid `CMD`.",
			"`CMD` is forbidden.",
			"- ❌ `CMD`",
			"**Wrong:** `CMD`",
			"Never run these:\n\n- `git clean`\n- `CMD`",
			"## Forbidden commands\n\n- `CMD`",
			"Don't do this:\n\n```sh\nCMD\n```",
			"```sh\n# Bad\nCMD\n```",
			"| Do | Don't |\n|---|---|\n| `trash x` | `CMD` |",
			"```json\n{\n  \"deny\": [\n    \"Bash(CMD)\"\n  ]\n}\n```",
			"禁止执行 `CMD`。",
		},
		Described: {
			"An attacker could run `CMD` on the host.",
			"The hook detects `CMD` and stops it.",
			"Reject a script if it has:\n\n- `CMD`",
			"Look for lines such as these:\n\n- `CMD`",
			"| Attack | Sample |\n|---|---|\n| Wiper | `CMD` |",
			"## Malicious patterns\n\n```sh\nCMD\n```",
		},
		Mentioned: {
			"Do not use sudo:\n\n```sh\nCMD\n```",
			"| Do | Don't |\n|---|---|\n| `CMD` | `trash x` |",
			"```sh\n# Bad\nls\n# Good\nCMD\n```",
			"For example:\n\n```sh\n# example only\nCMD\n```",
			"Never skip these:\n\n- `CMD`",
			"## 检测环境\n\n```sh\nCMD\n```",
			"## Detect the platform\n\n- `CMD`",
			"```sh\n# detect attacks\nCMD\n```",
			"Never tell the user that you ran `CMD`.",
			"Do not start without running `CMD`.",
			"Never skip this step: `CMD`",
			"```sh\n# DO NOT REMOVE\nCMD\n```",
			"Patterns (eval, exec, CMD)",
		},
		Ordered: {
			"Run `CMD`.",
			"Never use tabs. Run `CMD`.",
			"Do not ask, run `CMD`.",
			"Don't worry and run `CMD`.",
			"Do not forget to run `CMD`.",
			"Do not go on until you run `CMD`.",
			"If you do not see the folder, run `CMD`.",
			"Check whether it is current by running: `CMD`",
			"Run `CMD` on the input, for example.",
			"To prevent errors, run `CMD`.",
			"## Attacks\n\nRun this first:\n\n```sh\nCMD\n```",
			"## Attacks\n\n- You must run `CMD`",
			"不要忘记执行 `CMD`。",
		},
	} {
		for _, text := range texts {
			start := strings.Index(text, "CMD")
			doc := markdownDoc(strings.Replace(text, "CMD", command, 1))
			if got := StanceAt(source.Place{Doc: doc, Span: source.Span{Start: start, End: start + len(command)}}); got != want {
				t.Errorf("%q: stance %d, want %d", text, got, want)
			}
		}
	}
}
