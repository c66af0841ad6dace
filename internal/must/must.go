// Package must is for tests, where an error in setting up needs no better report than a stack trace.
package must

// Get returns the value, or panics with the error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
