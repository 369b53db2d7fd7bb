package diff

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// judged lists the keys of an operation that have rules of their own, or that callers cannot see.
// A change to any other is worth a look.
var judged = []string{
	"inputSchema", "outputSchema", "arguments", "timeout", "needs", "forms", "http", "scope", "complete", "subscribe",
	"uri", "uriTemplate", "annotations", "execution", "examples", "ownContent", "mimeType", "api", "lint",
}

// A named is a kind of operation that callers know by name.
type named[T any] struct {
	noun           string
	removed, added rule
	operation      func(*T) *spec.Operation
	compare        func(p *place, before, after *T)
}

func (n named[T]) compareAll(report reporter, section *place, before, after []*T) {
	name := func(item *T) string { return n.operation(item).Name }
	olds, news := indexBy(before, name), indexBy(after, name)
	for _, name := range keysOf(olds, news) {
		switch p, was, is := section.field(name), olds[name], news[name]; {
		case is == nil:
			report(p, n.removed, "the %s was removed", n.noun)
		case was == nil:
			report(p.on(n.operation(is).Node), n.added, "the %s was added", n.noun)
		default:
			n.compare(p.on(n.operation(is).Node), was, is)
		}
	}
}

func (d *differ) compareTools(section *place, before, after []*spec.Tool) {
	operation := func(t *spec.Tool) *spec.Operation { return &t.Operation }
	named[spec.Tool]{"tool", toolRemoved, toolAdded, operation, d.compareTool}.compareAll(d.report, section, before, after)
}

func (d *differ) compareTool(p *place, before, after *spec.Tool) {
	d.compareOperations(p, &before.Operation, &after.Operation)
	d.compareTaskSupport(p, before.Execution.Get("taskSupport").Str(), after.Execution.Get("taskSupport").Str())
	d.compareFields(p.field("execution"), otherExecution(before), otherExecution(after))
	d.compareRoutes(p, before, after)
	if hint(before, "readOnlyHint").IsTrue() && isDestructive(after) {
		d.report(p.on(after.Node.Get("annotations")), becameDestructive, "it was read-only, so callers may run it unasked, and it may now destroy something")
	}
	if before.OwnContent != after.OwnContent && before.Output != nil && after.Output != nil {
		d.report(p.on(after.Node.Get("ownContent")), contentChanged, "the result's text was %s and is now %s", textOf(before), textOf(after))
	}
	result := p.field("output")
	result.direction = output
	switch {
	case before.Output == nil && after.Output == nil:
	case before.Output == nil:
		d.report(result.at(after.Output.Pos), outputAdded, "the result now has a schema")
	case after.Output == nil:
		d.report(result, outputRemoved, "the result no longer has a schema")
	default:
		d.compareSchema(result, before.Output, after.Output)
	}
}

func hint(t *spec.Tool, name string) *doc.Node { return t.Node.Get("annotations").Get(name) }

// isDestructive applies MCP's default, that a tool which writes may destroy.
func isDestructive(t *spec.Tool) bool {
	destructive := hint(t, "destructiveHint")
	return !hint(t, "readOnlyHint").IsTrue() && (destructive == nil || destructive.IsTrue())
}

func textOf(t *spec.Tool) string {
	if t.OwnContent {
		return "the handler's own"
	}
	return "its JSON"
}

// findUnlistable reports the first outputs that are not objects, since older clients then refuse the whole list.
func (d *differ) findUnlistable(section *place, before, after []*spec.Tool) {
	unlistable := func(t *spec.Tool) bool { return t.OnMCP() && t.Output != nil && !t.Output.IsOnly("object") }
	if slices.ContainsFunc(before, unlistable) {
		return
	}
	for _, t := range filter(after, unlistable) {
		d.report(section.field(t.Name).field("output").at(t.Output.Pos), outputNotObject, "the result is not an object, so clients before MCP 2026-07-28 lose every tool")
	}
}

// compareTaskSupport compares the ways to call a tool, as MCP's execution.taskSupport gives them.
func (d *differ) compareTaskSupport(p *place, before, after string) {
	d.compareFeature(p, "calling it directly", before != "required", after != "required")
	d.compareFeature(p, "calling it as a task", before == "required" || before == "optional", after == "required" || after == "optional")
}

func otherExecution(t *spec.Tool) *doc.Node {
	return cmp.Or(t.Execution.Node, doc.Map()).Without("taskSupport")
}

// compareResources matches resources by address, which is how callers know them, and failing that by name.
func (d *differ) compareResources(section *place, before, after []*spec.Resource) {
	address := func(r *spec.Resource) string { return cmp.Or(r.URI, r.URITemplate) }
	byAddress := indexBy(after, address)
	fresh := indexBy(missing(after, before, address), func(r *spec.Resource) string { return r.Name })
	for _, was := range before {
		p, is := section.field(was.Name), cmp.Or(byAddress[address(was)], fresh[was.Name])
		if is == nil {
			d.report(p, resourceRemoved, "the resource %s was removed", address(was))
			continue
		}
		p = p.on(is.Node)
		if address(is) != address(was) {
			delete(fresh, was.Name)
			d.report(p, uriChanged, "the address was %s and is now %s", address(was), address(is))
		}
		d.compareResource(p, was, is)
	}
	for name, is := range fresh {
		d.report(section.field(name).on(is.Node), resourceAdded, "the resource %s was added", address(is))
	}
}

func (d *differ) compareResource(p *place, before, after *spec.Resource) {
	d.compareLookups(p, &before.Lookup, &after.Lookup)
	d.compareFeature(p, "subscribing", before.Subscribe, after.Subscribe)
	if was, is := before.Node.Get("mimeType"), after.Node.Get("mimeType"); before.MIMEType != after.MIMEType {
		r := mimeTypeChanged
		if before.MIMEType == "" {
			r = annotationChanged
		}
		d.report(p.on(is), r, "mimeType was %s and is now %s", show(was), show(is))
	}
}

func (d *differ) comparePrompts(section *place, before, after []*spec.Prompt) {
	operation := func(p *spec.Prompt) *spec.Operation { return &p.Operation }
	named[spec.Prompt]{"prompt", promptRemoved, promptAdded, operation, d.comparePrompt}.compareAll(d.report, section, before, after)
}

func (d *differ) comparePrompt(p *place, before, after *spec.Prompt) {
	d.compareLookups(p, &before.Lookup, &after.Lookup)
	positions := map[string]int{}
	for i, argument := range before.Input.Arguments() {
		positions[argument.Key] = i + 1
	}
	for i, argument := range after.Input.Arguments() {
		if was := positions[argument.Key]; was != 0 && was != i+1 {
			d.report(p.field("input").field(argument.Key).at(argument.Pos), argumentMoved, "it was argument %d and is now %d, and Claude Code passes them by position", was, i+1)
		}
	}
}

func (d *differ) compareLookups(p *place, before, after *spec.Lookup) {
	d.compareOperations(p, &before.Operation, &after.Operation)
	d.compareScopes(p.on(after.Node.Get("scope")), before.Scope, after.Scope)
	for _, name := range slices.Concat(before.Complete, after.Complete) {
		d.compareFeature(p.on(after.Node.Get("complete")), fmt.Sprintf("completing %q", name), slices.Contains(before.Complete, name), slices.Contains(after.Complete, name))
	}
}

func (d *differ) compareOperations(p *place, before, after *spec.Operation) {
	d.compareSchema(p.field("input"), before.Input, after.Input)
	d.compareFields(p, before.Node.Without(judged...), after.Node.Without(judged...))
	d.compareFields(p.field("annotations"), before.Node.Get("annotations"), after.Node.Get("annotations"))
	d.compareForms(p.field("forms"), before.Forms, after.Forms)
	needs := p.on(after.Node.Get("needs"))
	for _, need := range missing(after.Needs, before.Needs, itself) {
		d.report(needs, needAdded, "clients without %s are now refused", need)
	}
	for _, need := range missing(before.Needs, after.Needs, itself) {
		d.report(needs, needRemoved, "clients no longer need %s", need)
	}
	if before.Timeout != after.Timeout {
		d.report(p.on(after.Node.Get("timeout")), timeoutChanged, "the timeout was %s and is now %s", showTimeout(before.Timeout), showTimeout(after.Timeout))
	}
}

func showTimeout(timeout time.Duration) string {
	if timeout == 0 {
		return "none"
	}
	return timeout.String()
}

// compareForms finds nothing breaking, since a client is sent each form afresh.
func (d *differ) compareForms(p *place, before, after []*spec.Schema) {
	name := func(form *spec.Schema) string { return form.Name }
	olds, news := indexBy(before, name), indexBy(after, name)
	for _, name := range keysOf(olds, news) {
		was, is, form := d.roots[olds[name]], d.roots[news[name]], p.field(name)
		if is != nil {
			form = form.at(is.pos)
		}
		changed := was == nil || is == nil
		if !changed {
			d.compare(func(*place, rule, string, ...any) { changed = true }, form, was, is)
		}
		if changed {
			d.report(form, formChanged, "the form %s", happened(was != nil, is != nil))
		}
	}
}

func (d *differ) compareScopes(p *place, before, after string) {
	switch {
	case before == after:
	case after == "":
		d.report(p, scopeRemoved, "it needed the scope %q and is now public", before)
	default:
		d.report(p, scopeChanged, "callers now need the scope %q", after)
	}
}

func (d *differ) compareFeature(p *place, feature string, was, is bool) {
	if was && !is {
		d.report(p, featureRemoved, "%s is no longer supported", feature)
	} else if is && !was {
		d.report(p, featureAdded, "%s is now supported", feature)
	}
}

func itself(text string) string { return text }
