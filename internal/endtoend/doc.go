// Package endtoend holds the tests that run whole scenarios through the public API and read the
// result files as a user would. It has no code of its own.
package endtoend
