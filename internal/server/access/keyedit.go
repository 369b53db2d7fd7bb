package access

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/home"
)

// OwnerSecret returns the owner's key, and makes it on first use.
func (k *Keys) OwnerSecret() (secret string, err error) {
	secret, err = k.readOwner()
	if err != nil || secret != "" {
		return secret, err
	}
	err = k.exclusively(func() error {
		secret, err = k.readOwner()
		if err != nil || secret != "" {
			return err
		}
		secret = newSecret()
		return k.writeOwner(secret)
	})
	return secret, err
}

// Add makes a named key and returns its secret.
func (k *Keys) Add(name string, scopes []string) (secret string, err error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || len(name) > 64 || strings.Trim(name, letters) != "" {
		return "", fmt.Errorf("the name %q is not 1 to 64 letters, digits, - and _", name)
	}
	unknown := func(scope string) bool { return !slices.Contains(Scopes(), scope) }
	if len(scopes) == 0 || slices.ContainsFunc(scopes, unknown) {
		return "", fmt.Errorf("the scopes %q are not one or more of %s", scopes, strings.Join(Scopes(), ", "))
	}

	secret = newSecret()
	return secret, k.edit(name, func(keys []Key, i int) ([]Key, error) {
		if i >= 0 || name == Owner || name == localUser {
			return nil, fmt.Errorf("the name %s is taken; choose another, or rotate that key", name)
		}
		return append(keys, Key{Name: name, Scopes: scopes, Created: time.Now(), Digest: digest(secret)}), nil
	})
}

// Rotate gives a key a new secret, which ends the old one and its sessions.
func (k *Keys) Rotate(name string) (secret string, err error) {
	secret = newSecret()
	if name == Owner {
		return secret, k.exclusively(func() error { return k.writeOwner(secret) })
	}
	return secret, k.edit(name, func(keys []Key, i int) ([]Key, error) {
		if i < 0 {
			return nil, noSuchKey(name)
		}
		keys[i].Digest, keys[i].Created = digest(secret), time.Now()
		return keys, nil
	})
}

// Revoke removes a named key.
func (k *Keys) Revoke(name string) error {
	if name == Owner {
		return errors.New("the owner's key cannot be revoked; `h2c key rotate` replaces it")
	}
	return k.edit(name, func(keys []Key, i int) ([]Key, error) {
		if i < 0 {
			return nil, noSuchKey(name)
		}
		return slices.Delete(keys, i, i+1), nil
	})
}

func noSuchKey(name string) error {
	return fmt.Errorf("there is no key %q; `h2c key list` shows them", name)
}

// edit changes the named keys. change is given the index of name, or -1.
func (k *Keys) edit(name string, change func(keys []Key, i int) ([]Key, error)) error {
	return k.exclusively(func() error {
		keys, err := k.readNamed()
		if err != nil {
			return err
		}
		keys, err = change(keys, slices.IndexFunc(keys, func(key Key) bool { return key.Name == name }))
		if err != nil {
			return err
		}
		content, _ := json.MarshalIndent(keyFile{Format: fileFormat, Keys: keys}, "", "  ")
		return atomicfile.Write(k.home.Path(namedFile), append(content, '\n'), home.FileMode)
	})
}

func (k *Keys) writeOwner(secret string) error {
	return atomicfile.Write(k.home.Path(ownerFile), []byte(secret), home.FileMode)
}

func (k *Keys) exclusively(change func() error) error {
	if err := k.home.Prepare(); err != nil {
		return err
	}
	lock := flock.New(k.home.Path("keys.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
