package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/org/skillscan-action/internal/server"
	"github.com/org/skillscan-action/scan"
)

// sample is a skill as the library and the server take it, with the right reply.
type sample struct {
	files      map[string][]byte
	body, want []byte
}

// samples are the text files of up to 300 skills in $SKILLSCAN_SKILLS, or skills of our own.
func samples(b *testing.B) (all []sample) {
	for _, files := range sampleFiles(b) {
		s := sample{files: map[string][]byte{}, body: []byte(request{Files: files}.String())}
		for name, text := range files {
			s.files[name] = []byte(text)
		}
		s.want = s.scan(b)
		all = append(all, s)
	}
	return all
}

func sampleFiles(b *testing.B) (skills []map[string]string) {
	folder := os.Getenv("SKILLSCAN_SKILLS")
	if folder == "" {
		for n := range 50 {
			files := hostileFiles()
			files["own.md"] = fmt.Sprintf("Sample %d.\n", n)
			skills = append(skills, files)
		}
		return skills
	}
	root, closer, err := scan.OpenRoot(folder)
	if err != nil {
		b.Fatal(err)
	}
	defer closer.Close()
	dirs, err := scan.Discover(root, ".")
	if err != nil {
		b.Fatal(err)
	}
	for group := range slices.Chunk(dirs, len(dirs)/300+1) {
		files, size := map[string]string{}, 0
		_ = fs.WalkDir(root, group[0], func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type().IsRegular() {
				if data, _ := fs.ReadFile(root, name); utf8.Valid(data) {
					files[name[len(group[0])+1:]], size = string(data), size+len(data)
				}
			}
			return nil
		})
		if files["SKILL.md"] != "" && len(files) <= 1000 && size <= 10<<20 {
			skills = append(skills, files)
		}
	}
	return skills
}

func (s sample) scan(b *testing.B) []byte {
	root, err := scan.Memory(s.files)
	if err != nil {
		b.Fatal(err)
	}
	skills, err := scan.Skills(b.Context(), root, []string{"."}, scan.Options{})
	if err != nil {
		b.Fatal(err)
	}
	skills[0].Identity.Source = "request"
	reply, _ := json.Marshal(skills[0])
	return append(reply, '\n')
}

func (s sample) post(client *http.Client, address string) error {
	resp, err := client.Post(address+"/v1/scan/static", "application/json", bytes.NewReader(s.body))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	if err == nil && !bytes.Equal(got, s.want) {
		err = fmt.Errorf("got %s %.300s, want %.300s", resp.Status, got, s.want)
	}
	return err
}

// BenchmarkOverhead compares the two ways in. With -cpu 1 its times are CPU
// times, and the server's includes the client's.
func BenchmarkOverhead(b *testing.B) {
	all := samples(b)
	address, _ := start(b, server.Config{})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			for _, s := range all {
				s.scan(b)
			}
		}
	})
	b.Run("rest", func(b *testing.B) {
		for b.Loop() {
			for _, s := range all {
				if err := s.post(http.DefaultClient, address); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}

// BenchmarkSoak has 200 clients check every reply for a minute, or for
// $SKILLSCAN_SOAK, and reports the live heap in each third of that time.
func BenchmarkSoak(b *testing.B) {
	const clients = 200
	length, err := time.ParseDuration(os.Getenv("SKILLSCAN_SOAK"))
	if err != nil {
		length = time.Minute
	}
	all := samples(b)
	address, _ := start(b, server.Config{})
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	defer client.CloseIdleConnections()

	var replies atomic.Int64
	var running sync.WaitGroup
	end := time.Now().Add(length)
	for first := range clients {
		running.Go(func() {
			for n := first; time.Now().Before(end); n++ {
				if err := all[n%len(all)].post(client, address); err != nil {
					b.Error(err)
					return
				}
				replies.Add(1)
			}
		})
	}
	for _, third := range []string{"early", "middle", "late"} {
		time.Sleep(length * 3 / 10)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-"+third)
	}
	running.Wait()
	b.ReportMetric(float64(replies.Load()), "replies")
}
