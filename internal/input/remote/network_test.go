package remote

import (
	"net/netip"
	"strings"
	"testing"
)

func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.2.3.4 100.63.255.255 100.128.0.0 172.32.0.1 198.20.0.1 223.255.255.1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4 2600::1 2001:4860::1`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1
			192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:169.254.169.254 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1
			2002:a00:1::1 2600::1%eth0 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) = %t", address, !want)
			}
		}
	}
}
