package link

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// recentHosts remembers the classes of unlisted hosts, because a skill names the same
// few many times. Its size is fixed, and it is safe for concurrent use.
var recentHosts [1024]atomic.Pointer[classifiedHost]

type classifiedHost struct {
	host  string
	class Class
}

var cacheSeed = maphash.MakeSeed()

// cachedClass returns what classifyUnlisted would.
func cachedClass(host string) Class {
	if len(host) > longestHost {
		return classifyUnlisted(host)
	}
	slot := &recentHosts[maphash.String(cacheSeed, host)%uint64(len(recentHosts))]
	entry := slot.Load()
	if entry == nil || entry.host != host {
		// Without the copy, the cache would keep the whole document in memory.
		entry = &classifiedHost{strings.Clone(host), classifyUnlisted(host)}
		slot.Store(entry)
	}
	return entry.class
}
