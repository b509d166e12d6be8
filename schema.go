package gridweave

// Schema returns a JSON Schema of scenarios, for editors. It has the names and keys of the built-in
// policies and schemes, and of the given ones.
func Schema(extensions ...Extension) ([]byte, error) {
	t, err := newTables(extensions)
	if err != nil {
		return nil, err
	}
	return t.catalog.Schema()
}
