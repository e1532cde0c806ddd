package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"golang.org/x/sync/semaphore"
)

const (
	// blockSize is the unit in which a body's memory is counted.
	blockSize = 256 << 10
	// sharedBlocks, together with the spare room for one body, make 128 MB.
	sharedBlocks = 3 * maxBody / blockSize
)

// bodyMemory limits the memory that request bodies use together. It counts only
// bytes that have arrived, so a client that connects and sends nothing delays nobody.
type bodyMemory struct {
	blocks *semaphore.Weighted
	// spare lets one request finish when the blocks are used up. Without it,
	// several half-read bodies could hold all the blocks and wait for each other.
	spare *semaphore.Weighted
}

func newBodyMemory() bodyMemory {
	return bodyMemory{semaphore.NewWeighted(sharedBlocks), semaphore.NewWeighted(1)}
}

// read returns a request's body. The caller must call release, even after an error.
// The first block is not counted, so a small request never waits for a large one.
func (m bodyMemory) read(ctx context.Context, w http.ResponseWriter, r *http.Request) (data []byte, release func(), err error) {
	var blocks, spare int64
	release = func() {
		m.blocks.Release(blocks)
		m.spare.Release(spare)
	}
	if r.ContentLength > maxBody {
		return nil, release, invalid(errTooLarge)
	}
	var body bytes.Buffer
	for source := http.MaxBytesReader(w, r.Body, maxBody); ; {
		switch n, err := body.ReadFrom(io.LimitReader(source, blockSize)); {
		case errors.As(err, new(*http.MaxBytesError)):
			return nil, release, invalid(errTooLarge)
		case err != nil:
			return nil, release, invalid(errors.New("the body was cut off, or took too long to arrive"))
		case n < blockSize:
			return body.Bytes(), release, nil
		}
		switch {
		case spare > 0:
		case m.blocks.TryAcquire(1):
			blocks++
		default:
			if err := takeTurn(ctx, m.spare); err != nil {
				return nil, release, err
			}
			spare = 1
		}
	}
}
