package prefilter

import (
	"os"
	"strings"
	"testing"
)

func BenchmarkWords(b *testing.B) {
	manual, err := os.ReadFile("../../../../docs/rules.md")
	if err != nil {
		b.Fatal(err)
	}
	text, hits := string(manual), 0
	words := NewWords(strings.Split("curl |wget |python|base64 |iex|nc -|id_rsa|.aws/credentials|token|secret|bearer |://", "|"))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		words.Find(text, func(int, int) { hits++ })
	}
}
