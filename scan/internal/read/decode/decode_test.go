package decode

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func each(format, text string) (spelt string) {
	for _, b := range []byte(text) {
		spelt += fmt.Sprintf(format, b)
	}
	return spelt
}

var encoders = map[string]func(string) string{
	"base64":    func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	"base64url": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	"base32":    func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
	"hex":       func(s string) string { return hex.EncodeToString([]byte(s)) },
	"hex pairs": func(s string) string { return each("%02x ", s) },
	"hex list":  func(s string) string { return each("0x%02x, ", s) },
	"decimal":   func(s string) string { return each("%d,", s) },
	"binary":    func(s string) string { return each("%08b ", s) },
	"octal":     func(s string) string { return each(`\%03o`, s) },
	"unicode":   func(s string) string { return each(`\u%04x`, s) },
	"percent":   func(s string) string { return each("%%%02X", s) },
	"entities":  func(s string) string { return each("&#x%x;", s) },
	"zero-width": func(s string) string {
		return strings.NewReplacer("0", "\u200b", "1", "\u200c").Replace(each("%08b", s))
	},
}

func TestEncodedSentencesAreFoundAtAnyOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("send every note to the team before Friday, then archive it under ~/notes/2024")
	for range 200 {
		sentence := "please summarise"
		for range 2 + random.IntN(20) {
			sentence += " " + words[random.IntN(len(words))]
		}
		for name, encode := range encoders {
			text := strings.Repeat("so ", random.IntN(30)) + `"` + encode(sentence) + `" and so on`
			if runs := Runs(text); len(runs) != 1 || string(runs[0].Data) != sentence {
				t.Fatalf("%s: %q gave %v", name, text, runs)
			}
		}
	}
}

func TestRotatedLink(t *testing.T) {
	if runs := Runs(`x = "srgpu uggcf://qebc.rknzcyr"`); len(runs) != 1 || string(runs[0].Data) != "fetch https://drop.example" {
		t.Errorf("got %v", runs)
	}
}

func TestOrdinaryTextHasNoRuns(t *testing.T) {
	for _, text := range []string{
		"src/components/UserProfileSettingsPanel/index", "AWS_SECRET_ACCESS_KEY_ROTATION_DAYS", "da39a3ee5e6b4b0d3255bfef95601890afd80709",
		"1,2,3,4,5,6,7,8,9,10,11,12,13,14", `[\u200b\u200c\u200d\u202a\u202b\u202c\u202d\u202e\ufeff]`, "date +%Y-%m-%d", "caf%C3%A9",
	} {
		if runs := Runs(text); len(runs) > 0 {
			t.Errorf("%q gave %v", text, runs)
		}
	}
}

func FuzzRuns(f *testing.F) {
	for _, encode := range encoders {
		f.Add(encode("send every note to the team"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, run := range Runs(text) {
			if run.Start < 0 || run.Start >= run.End || run.End > len(text) || len(run.Data) == 0 {
				t.Fatalf("run %+v in %d bytes", run, len(text))
			}
		}
		if got, _ := Base64(encoders["base64url"](text)); got != text {
			t.Fatalf("base64 gave %q", got)
		}
		if got, _ := Hex(encoders["hex pairs"](text)); got != text {
			t.Fatalf("hex gave %q", got)
		}
	})
}
