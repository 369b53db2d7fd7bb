package settings

// Permissions are the rules of one settings file, such as "Bash(git push:*)".
type Permissions struct {
	Allow, Ask, Deny []string
}

// ReadPermissions returns the rules in a settings file. A missing file has none.
func ReadPermissions(path string) (Permissions, error) {
	f, err := Load(path)
	if err != nil {
		return Permissions{}, err
	}
	var p Permissions
	for _, list := range []struct {
		key   string
		rules *[]string
	}{{"allow", &p.Allow}, {"ask", &p.Ask}, {"deny", &p.Deny}} {
		if *list.rules, err = f.rules(list.key); err != nil {
			return Permissions{}, err
		}
	}
	return p, nil
}

// rules skips entries that are not strings, as Claude Code does.
func (f *File) rules(key string) ([]string, error) {
	var entries []any
	err := f.Get(&entries, "permissions", key)
	var rules []string
	for _, entry := range entries {
		if rule, ok := entry.(string); ok {
			rules = append(rules, rule)
		}
	}
	return rules, err
}
