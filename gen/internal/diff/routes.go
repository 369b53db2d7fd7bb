package diff

import (
	"net/http"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/toolserver"
)

func (d *differ) compareRoutes(tool *place, before, after *spec.Tool) {
	p, was, is := tool.field("http").on(after.Node.Get("http")), before.HTTP, after.HTTP
	scoped := p
	if was == nil && is == nil {
		scoped = tool
	}
	d.compareScopes(scoped.on(after.Node.Get("scope")), before.Scope, after.Scope)
	if before.OnMCP() && !after.OnMCP() {
		d.report(p, toolRemoved, "it is no longer an MCP tool")
	} else if after.OnMCP() && !before.OnMCP() {
		d.report(p, toolAdded, "it is now an MCP tool too")
	}
	switch {
	case was == nil && is == nil:
	case was == nil:
		d.report(p, routeAdded, "%s was added", showRoute(is))
	case is == nil:
		d.report(p, routeRemoved, "%s was removed", showRoute(was))
	default:
		if showRoute(was) != showRoute(is) {
			d.report(p, routeChanged, "the route was %s and is now %s", showRoute(was), showRoute(is))
		}
		if response(before) != response(after) {
			d.report(p, responseChanged, "the response was %s and is now %s", response(before), response(after))
		}
		d.compareDefaults(p.field("defaults"), before, after)
		d.compareHeaders(p.field("headers").on(is.Node.Get("headers")), was.Headers, is.Headers)
	}
}

// findShadowedRoutes finds new paths, such as /notes/newest, that take requests from an old one, such as /notes/{id}.
func (d *differ) findShadowedRoutes(section *place, before, after []*spec.Tool) {
	var olds spec.PathTree
	for _, t := range before {
		olds.Add(t.HTTP.Path)
	}
	for _, t := range after {
		if old := olds.Shadowed(t.HTTP.Path); old != "" {
			d.report(section.field(t.Name).field("http").at(t.HTTP.At("path")), routeShadowed, "%s takes requests that went to %s", t.HTTP.Path, old)
		}
	}
}

func showRoute(r *spec.Route) string { return r.Method + " " + r.Path }

func response(t *spec.Tool) string {
	switch {
	case t.Streams():
		return "a stream of events"
	case t.Output == nil:
		return "a list of content"
	}
	return "a typed result"
}

func (d *differ) compareDefaults(p *place, before, after *spec.Tool) {
	olds, news := before.HTTP.Defaults, after.HTTP.Defaults
	for _, name := range keysOf(olds, news) {
		was, is := olds[name].Node, news[name].Node
		if is == nil && slices.Contains(after.Input.Required(), name) {
			d.report(p.field(name), requiredAdded, "the argument lost its default, so REST callers must now give it")
		} else if canonical(was) != canonical(is) {
			reportNote(d.report, p.field(name).on(is), note{Member: doc.Member{Key: "default"}}, was, is)
		}
	}
}

func (d *differ) compareHeaders(p *place, before, after map[string]string) {
	for _, name := range keysOf(before, after) {
		was, is := before[name], after[name]
		if strings.EqualFold(was, is) {
			continue
		}
		if was != "" {
			d.report(p.field(name), headerRemoved, "the header %s no longer sets the argument", was)
		}
		if is != "" {
			d.report(p.field(name), headerAdded, "the header %s now sets the argument", is)
		}
	}
}

func (d *differ) compareErrors(section *place, before, after *spec.Spec) {
	for _, code := range keysOf(before.ErrorsByCode, after.ErrorsByCode) {
		p, was, is := section.field(code), before.ErrorsByCode[code], after.ErrorsByCode[code]
		if is == nil {
			d.report(p, errorRemoved, "the error code was removed")
			continue
		}
		status := is.Status
		p = p.on(is.Node)
		if was != nil {
			status = was.Status
			d.compareFields(p, was.Node.Without("status"), is.Node.Without("status"))
		} else if builtIn := toolserver.Code(code); builtIn == toolserver.ErrInternal || builtIn.Status() != http.StatusInternalServerError {
			status = builtIn.Status() // the runtime gave it before the spec named it
		}
		if status != is.Status {
			d.report(p, statusChanged, "the status was %d and is now %d", status, is.Status)
		} else if was == nil {
			d.report(p, errorAdded, "the error code was added")
		}
	}
}
