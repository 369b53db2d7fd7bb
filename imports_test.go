package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/h2c/h2c"

// layers are in the one direction that imports may run.
var layers = []string{"cmd", "internal/cli", "handlers", "internal", "plugin", "generated", "gen"}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(pkg+"/", module+"/"+layer+"/") })
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	output, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsRunOneWay(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		pkg, imports, _ := strings.Cut(line, " ")
		for imported := range strings.FieldsSeq(imports) {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(pkg) {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
		}
	}
}

func TestH2CLinksNothingThatItDoesNotNeed(t *testing.T) {
	banned := map[string]string{
		"github.com/dave/jennifer":              "only the generator needs it",
		"github.com/invopop/jsonschema":         "only the generator needs it",
		"github.com/nats-io/nats-server":        "it belongs to h2c-hub",
		"github.com/prometheus":                 "it belongs to h2c-hub",
		"github.com/santhosh-tekuri/jsonschema": "it adds 5 ms to every start; use only keywords that have generated checks",
		"testing":                               "test helpers stay in tests",
	}
	linked := goList(t, "-deps", ".")
	if !slices.Contains(linked, module+"/generated") {
		t.Fatalf("this is no list of h2c's packages: %v", linked)
	}
	for _, pkg := range linked {
		for prefix, why := range banned {
			if strings.HasPrefix(pkg, prefix) {
				t.Errorf("h2c links %s: %s", pkg, why)
			}
		}
	}
}
