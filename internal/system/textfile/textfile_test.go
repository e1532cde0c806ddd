package textfile

import "testing"

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"é\n": "é\n", "\uFEFFé\r\n": "é\n", "a\rb": "a\nb", "a\xe9b": "a\uFFFDb", "\uFEFFa\xe9b": "a\uFFFDb",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "é\n", "\xfe\xff\x00\xe9": "é",
	} {
		if got := Decode([]byte(saved)); got != want {
			t.Errorf("%q gave %q, want %q", saved, got, want)
		}
	}
}
