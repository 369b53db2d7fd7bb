package warm

import (
	"context"
	"slices"

	"github.com/h2c/h2c/internal/claude"
)

// Catalog returns what a worker started now in the project would have. It starts one only if none has started under the same settings.
func (p *Pool) Catalog(ctx context.Context) (Catalog, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	now := stampOf(p.launch)
	var spares []*spare
	p.with(func() { spares = slices.Clone(p.spares) })
	for _, s := range spares {
		select {
		case <-s.ready:
		case <-ctx.Done():
		}
	}
	var known Catalog
	p.with(func() { known = p.catalog })
	if known.stamp.equal(now) {
		return known, nil
	}

	launch := p.launch
	launch.Ephemeral = true
	worker, err := claude.Start(ctx, launch)
	if err != nil {
		return Catalog{}, err
	}
	defer worker.Close()
	return p.learn(now, worker), nil
}

// A Catalog is what a worker in the project's own directory has said that it offers.
type Catalog struct {
	stamp    stamp
	Config   claude.Config
	Commands []claude.Command
	aliases  map[string]string
}

func (p *Pool) learn(under stamp, worker *claude.Worker) Catalog {
	known := Catalog{under, worker.Config, worker.Commands, worker.Aliases}
	p.with(func() { p.catalog = known })
	return known
}

// suits reports whether a spare may take on a model: it is one of theirs, or nobody knows yet.
func (p *Pool) suits(model string) (suits bool) {
	p.with(func() { suits = model == "" || p.catalog.aliases == nil || p.catalog.aliases[model] != "" })
	return suits
}
