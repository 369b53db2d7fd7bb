package claude

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARelativePathToClaudeHoldsInAnotherFolder(t *testing.T) {
	self, _ := os.Executable()
	t.Chdir(filepath.Dir(self))
	if found, err := Find("./" + filepath.Base(self)); err != nil || !filepath.IsAbs(found) {
		t.Errorf("got %q, %v", found, err)
	}
}
