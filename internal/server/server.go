// Package server is the stateless REST service behind `skillscan serve`:
//
//	err := server.Run(ctx, server.Config{Listen: flag, Token: os.Getenv(server.TokenVariable), Log: os.Stderr, ...})
//
// Cancel the context on SIGINT and SIGTERM: Run then finishes the requests
// under way and returns nil.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/org/skillscan-action/internal/input/remote"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

const (
	// DefaultAddress is the default of --listen.
	DefaultAddress = "127.0.0.1:8080"
	// TokenVariable holds the bearer token. It is not a flag, because other users can read a command line.
	TokenVariable = "SKILLSCAN_TOKEN"
)

const (
	readTimeout    = time.Minute
	requestTimeout = 5 * time.Minute
	shutdownGrace  = 25 * time.Second // within the 30 s that orchestrators allow
)

// Config is what a server is started with. Every field is optional.
type Config struct {
	Listen string
	// Token, if set, must come with every scan. It is required to listen on an address other than loopback.
	Token string
	// Profile is scan.Options.Profile. It is asked about the folder ".".
	Profile func(dir string) (*scan.Profile, error)
	// Finish applies the policy to each skill, after its scan and before its review. Calls may be concurrent.
	Finish func(root fs.FS, skill *report.Skill)
	// Reviewer, if active, reviews what is sent to /v1/scan.
	Reviewer *review.Reviewer
	// Network is how URLs are fetched.
	Network remote.Network
	// Log receives the listening address and the server's own errors.
	Log io.Writer
}

// Run serves until the context ends.
func Run(ctx context.Context, config Config) error {
	address := cmp.Or(config.Listen, DefaultAddress)
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("cannot listen on %q: write HOST:PORT, such as %s", address, DefaultAddress)
	}
	if strings.TrimSpace(config.Token) == "" && !isLoopback(host) {
		return fmt.Errorf("%s can be reached from other machines: set a bearer token in %s", address, TokenVariable)
	}
	handler, err := NewHandler(config)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	logger := config.logger()
	logger.Printf("listening on http://%s", listener.Addr())

	server := &http.Server{
		Handler: handler, ErrorLog: logger, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: readTimeout, WriteTimeout: requestTimeout + time.Minute, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return errors.Join(fmt.Errorf("requests were still running after %s, and were cut off", shutdownGrace), server.Close())
	}
	return nil
}

func (c Config) logger() *log.Logger {
	return log.New(cmp.Or(c.Log, io.Discard), "skillscan: ", 0)
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
