package link

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// cache remembers what a function returned for recent hosts. Its size is fixed, and it is safe for concurrent use.
type cache[T any] [1024]atomic.Pointer[cached[T]]

type cached[T any] struct {
	host   string
	result T
}

var cacheSeed = maphash.MakeSeed()

func (c *cache[T]) get(host string, compute func(host string) T) T {
	if len(host) > longestHost {
		return compute(host)
	}
	slot := &c[maphash.String(cacheSeed, host)%uint64(len(c))]
	entry := slot.Load()
	if entry == nil || entry.host != host {
		host = strings.Clone(host) // or the cache would keep the whole document in memory
		entry = &cached[T]{host, compute(host)}
		slot.Store(entry)
	}
	return entry.result
}
