package cluster

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"math/big"
	"strings"
	"time"
)

const secretBytes = 32

// A Secret admits a process to a cluster. The zero value is none.
type Secret struct {
	key []byte
}

// NewSecret returns the text of a new secret.
func NewSecret() string {
	key := make([]byte, secretBytes)
	_, _ = rand.Read(key) // it never fails
	return hex.EncodeToString(key)
}

// ParseSecret takes random bytes in hex or base64. Anyone who can reach a port can try guesses at
// leisure against its certificate, so nothing that a person made up will do.
func ParseSecret(text string) (Secret, error) {
	text = strings.TrimSpace(text)
	key, err := hex.DecodeString(text)
	if err != nil && strings.HasSuffix(text, "=") {
		key, err = base64.StdEncoding.DecodeString(text)
	}
	values, steps := map[byte]bool{}, map[byte]bool{}
	for i := 1; i < len(key); i++ {
		values[key[i]], steps[key[i]-key[i-1]] = true, true
	}
	// Of 31 random bytes, about 29 are distinct. Fewer than 18 are distinct only once in a million million.
	if err != nil || len(key) < secretBytes || min(len(values), len(steps)) < 18 {
		return Secret{}, errors.New("the secret is too weak, as it is not 32 random bytes in hex or base64; " +
			"make one with \"gridweave secret\"")
	}
	return Secret{key}, nil
}

func (s Secret) exists() bool { return s.key != nil }

// derive returns the key for one purpose, or nil if there is no secret.
func (s Secret) derive(purpose string) []byte {
	if !s.exists() {
		return nil
	}
	key, _ := hkdf.Key(sha256.New, s.key, nil, "gridweave "+purpose, secretBytes) // fails only for a longer key
	return key
}

// tls has both ends show the one certificate that follows from the secret, and trust no other.
func (s Secret) tls() (*tls.Config, error) {
	const name = "gridweave"
	key := ed25519.NewKeyFromSeed(s.derive("transport"))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		DNSNames:     []string{name},
		NotBefore:    time.Unix(0, 0),
		NotAfter:     time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, MinVersion: tls.VersionTLS13,
		RootCAs: trusted, ServerName: name, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}, nil
}
