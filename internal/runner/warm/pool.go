package warm

import (
	"context"
	"sync"
	"time"

	"github.com/h2c/h2c/internal/claude"
)

// Limits say how many workers wait, and for how long.
type Limits struct {
	Spares   int
	SpareFor time.Duration // since the last call of Fill
	SpareAge time.Duration // bounds what a stamp cannot see, such as an upgrade behind a wrapper script
	Kept     int
	KeptFor  time.Duration
}

// A Pool is safe for concurrent use.
type Pool struct {
	limits     Limits
	launch     claude.Launch // of spares
	goroutines sync.WaitGroup
	asking     sync.Mutex // held by Catalog; taken before mu

	mu      sync.Mutex
	closed  bool
	until   time.Time // when spares stop being replaced
	unfit   stamp     // under which a spare would not do
	catalog Catalog
	spares  []*spare
	kept    []*kept // oldest first
}

// New returns an empty pool, whose spares will be launched like this.
func New(limits Limits, launch claude.Launch) *Pool { return &Pool{limits: limits, launch: launch} }

// Take returns a worker as claude.Start would, sooner if one is ready. A kept one serves only the tag that it was first taken with.
func (p *Pool) Take(ctx context.Context, launch claude.Launch, tag string) (Worker, error) {
	wanted := origin{launch: launch, tag: tag}
	var worker *claude.Worker
	if p.limits.Spares+p.limits.Kept > 0 {
		wanted.stamp = stampOf(launch)
		if launch.Resume != "" {
			worker = p.takeKept(wanted)
		} else {
			worker = p.takeSpare(ctx, wanted)
		}
	}

	var err error
	if worker == nil {
		worker, err = claude.Start(ctx, launch)
	}
	return Worker{worker, wanted}, err
}

// Flush ends every idle worker.
func (p *Pool) Flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.spares) > 0 {
		p.dismissSpare(p.spares[0])
	}
	for _, k := range p.kept {
		p.dismissKept(k)
	}
}

// Close returns once every idle worker is gone. No Take may be in progress.
func (p *Pool) Close() {
	p.with(func() { p.closed = true })
	p.Flush()
	p.goroutines.Wait()
}

func (p *Pool) with(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}
