package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// Network lets a test replace name resolution and connections. The zero value uses the real
// network. The fetcher always checks each address after Resolve and before Dial.
type Network struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	TLS     *tls.Config
	// Timeout bounds a whole download, two minutes unless set. RetryWait is web.Options.Wait.
	Timeout, RetryWait time.Duration
}

const connectTimeout = 10 * time.Second

// transport uses no proxy. A proxy would resolve host names itself, so we could not check the addresses.
func (n Network) transport() *http.Transport {
	if n.Resolve == nil {
		n.Resolve = net.DefaultResolver.LookupNetIP
	}
	if n.Dial == nil {
		n.Dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	}
	return &http.Transport{
		DialContext: n.dialPublic, TLSClientConfig: n.TLS, DisableKeepAlives: true,
		TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: 30 * time.Second, MaxResponseHeaderBytes: 1 << 18,
	}
}

// dialPublic resolves a name once, checks the address, and connects to that same address.
// This prevents DNS rebinding. Connections for redirects also go through it.
func (n Network) dialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	literal, err := netip.ParseAddr(host)
	addresses := []netip.Addr{literal}
	if err != nil {
		if addresses, err = n.Resolve(ctx, "ip", host); err != nil {
			return nil, err
		}
	}
	for _, ip := range addresses {
		if !isPublic(ip) {
			return nil, fmt.Errorf("%w: %s is not a public address", ErrRefused, host)
		}
	}
	for _, ip := range addresses {
		var conn net.Conn
		if conn, err = n.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("%s has no address", host))
}

// notPublic lists the non-public ranges that package netip does not recognise: special-purpose
// ranges, IPv6 ranges that tunnel to IPv4, and Azure's host service, whose address looks public.
const notPublic = `0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
	198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
	2001::/23 2001:db8::/32 2002::/16 3fff::/20`

func isPublic(ip netip.Addr) bool {
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	if ip = ip.Unmap(); in("64:ff9b::/96") { // NAT64, the way to IPv4 from an IPv6-only network
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || ip.Is6() && !in("2000::/3") {
		return false
	}
	for prefix := range strings.FieldsSeq(notPublic) {
		if in(prefix) {
			return false
		}
	}
	return true
}
