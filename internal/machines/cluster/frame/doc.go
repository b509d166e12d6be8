// Package frame holds the one protobuf message. After changing frame.proto, run "go generate ./...".
package frame

//go:generate go run ./generate
