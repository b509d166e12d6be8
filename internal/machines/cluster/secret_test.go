package cluster

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"testing"
)

func TestOnlyRandomSecretsAreTaken(t *testing.T) {
	fresh := NewSecret()
	key, _ := hex.DecodeString(fresh)
	counting := make([]byte, secretBytes)
	for i := range counting {
		counting[i] = byte(i)
	}
	for text, strong := range map[string]bool{
		fresh: true, strings.ToUpper(fresh) + "\r\n": true, base64.StdEncoding.EncodeToString(key): true,
		"": false, "hunter2": false, fresh[:62]: false,
		strings.Repeat("deadbeef", 8): false, hex.EncodeToString(counting): false,
		"correct horse battery staple and then a good many more words": false,
		"ThisIsMyVeryLongSecretPassphraseForTheCluster123":             false,
	} {
		if s, err := ParseSecret(text); (err == nil) != strong || strong && string(s.key) != string(key) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// The addresses are of the range kept for documentation, and nothing is sent to them.
func TestWithNoSecretOnlyLoopbackIsAllowed(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:1":     "",
		"[::1]:1":         "",
		"192.0.2.1:1":     "needs a secret",
		"0.0.0.0:1":       "cannot reach",
		":1":              "a host and a port",
		"127.0.0.1":       "a host and a port",
		"127.0.0.1:65536": "a host and a port",
	} {
		_, err := new(Config).resolve(t.Context(), "--listen", address)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", address, err, want)
		}
	}
	secret := Secret{[]byte{1}}
	if mayDial("192.0.2.1:1", Secret{}) || mayDial("unix:///socket", secret) || !mayDial("192.0.2.1:1", secret) {
		t.Error("a peer may name the wrong addresses")
	}
}
