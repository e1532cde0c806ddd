package server_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/org/skillscan-action/internal/input/remote/remotetest"
	"github.com/org/skillscan-action/internal/server"
)

// withFakeClock runs a test in which a wait for the server's queue ends at once, with a 503.
func withFakeClock(t *testing.T, test func(t *testing.T, s service)) {
	config := server.Config{Network: remotetest.Start(t, http.NotFoundHandler())}
	synctest.Test(t, func(t *testing.T) { test(t, newService(t, config)) })
}

func padded(size int) string { return strings.Repeat(" ", size) + request{Content: tidy}.String() }

func TestIdleClientsDelayNobody(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s service) {
		for n := range 600 {
			body, client := io.Pipe()
			defer client.Close()
			go s.send(http.MethodPost, "/v1/scan", "", func(r *http.Request) { r.Body, r.ContentLength = body, []int64{-1, 32 << 20}[n%2] })
		}
		synctest.Wait()
		for _, size := range []int{0, 5 << 20} {
			if status, body := s.post("/v1/scan", padded(size), nil); status != http.StatusOK {
				t.Errorf("%d bytes: %d %s", size, status, body)
			}
		}
	})
}

func TestBodiesThatFillTheMemoryTakeTurns(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s service) {
		large := padded(21 << 20)
		var requests sync.WaitGroup
		var clients []io.Closer
		for range 6 { // each stops just before its end
			rest, client := io.Pipe()
			clients = append(clients, client)
			requests.Go(func() {
				reply := s.send(http.MethodPost, "/v1/scan", large, func(r *http.Request) { r.Body = io.NopCloser(io.MultiReader(r.Body, rest)) })
				if reply.Code != http.StatusOK {
					t.Errorf("a large request: %d %s", reply.Code, reply.Body)
				}
			})
			synctest.Wait()
		}
		if status, body := s.post("/v1/scan", padded(0), nil); status != http.StatusOK {
			t.Errorf("a small request: %d %s", status, body)
		}
		for _, client := range clients {
			client.Close()
		}
		requests.Wait()
	})
}

func TestAWrongPathOrMethodIsAnsweredInJSON(t *testing.T) {
	s := newService(t, server.Config{})
	for _, c := range []struct {
		method, path string
		status       int
		allow        string
	}{
		{"GET", "/", 404, ""}, {"POST", "//v1/scan", 404, ""}, {"GET", "/v1/scan", 405, "POST"}, {"POST", "/health", 405, "GET, HEAD"},
	} {
		reply := s.send(c.method, c.path, "", nil)
		if header := reply.Header(); reply.Code != c.status || header.Get("Allow") != c.allow ||
			header.Get("Content-Type") != "application/json" || !strings.HasPrefix(reply.Body.String(), `{"error":"`) {
			t.Errorf("%+v: got %d %v %s", c, reply.Code, header, reply.Body)
		}
	}
}
