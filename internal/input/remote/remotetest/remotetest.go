// Package remotetest is a fake internet for tests. It never resolves a real name, and
// connects only to the test's own servers.
package remotetest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/org/skillscan-action/internal/input/remote"
)

// PublicAddress is the address that every name resolves to, except names under .internal.
const PublicAddress = "11.22.33.44"

// Start returns a network in which the handler answers for every host, over http and https.
func Start(t testing.TB, handler http.Handler) remote.Network {
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	trusted := x509.NewCertPool()
	trusted.AddCert(secure.Certificate())
	return remote.Network{
		RetryWait: time.Millisecond,
		TLS:       &tls.Config{RootCAs: trusted, ServerName: secure.Certificate().DNSNames[0]},
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			addresses := []netip.Addr{netip.MustParseAddr(PublicAddress)}
			if strings.HasSuffix(host, ".internal") {
				addresses = append(addresses, netip.MustParseAddr("10.0.0.7"))
			}
			return addresses, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			server := map[string]*httptest.Server{PublicAddress + ":80": plain, PublicAddress + ":443": secure}[address]
			if server == nil {
				t.Errorf("the fetcher would have dialled %s", address)
				return nil, errors.ErrUnsupported
			}
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}
}

// Files serves bodies by host and path, and 404 for anything else.
func Files(bodies map[string][]byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, found := bodies[r.Host+r.URL.Path]; found {
			_, _ = w.Write(body) // the client may hang up at its limit
		} else {
			http.NotFound(w, r)
		}
	}
}

// Zip packs a file system.
func Zip(t testing.TB, files fs.FS) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	if err := errors.Join(archive.AddFS(files), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// Tarball packs a file system as GitHub does, with the commit in a global header.
func Tarball(t testing.TB, files fs.FS) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	commit := &tar.Header{Typeflag: tar.TypeXGlobalHeader, Name: "pax_global_header", PAXRecords: map[string]string{"comment": "0123abc"}}
	if err := errors.Join(archive.WriteHeader(commit), archive.AddFS(files), archive.Close(), packed.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}
