package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"io/fs"
	"os"

	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/home"
)

// An inbox's own key is what enabling shows, often to a model or a log. It stands for the
// owner at that inbox and nowhere else. It is derived from the owner's key, so it ends with
// that, and from a random seed, so it can end alone and gives no clue to a weak owner's key.
const seedsDir = "inbox-seeds"

// At returns the keys that count at one inbox: these, and its own.
func (k *Keys) At(realm string) *Keys { return &Keys{home: k.home, realm: realm} }

func (k *Keys) seedPath() string { return k.home.Path(seedsDir, k.realm) }

// InboxSecret returns the own key of the inbox that At named, and makes it on first use.
func (k *Keys) InboxSecret() (string, error) {
	owner, err := k.OwnerSecret()
	if err != nil {
		return "", err
	}
	if secret, err := k.readInbox(owner); err != nil || secret != "" {
		return secret, err
	}
	if err := k.writeSeed(atomicfile.Create); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return k.readInbox(owner)
}

// RotateInbox gives that inbox a new key, which ends the old one and its sessions.
func (k *Keys) RotateInbox() (secret string, err error) {
	if err := k.writeSeed(atomicfile.Write); err != nil {
		return "", err
	}
	return k.InboxSecret()
}

func (k *Keys) writeSeed(write func(string, []byte, fs.FileMode) error) error {
	if err := os.MkdirAll(k.home.Path(seedsDir), home.DirMode); err != nil {
		return err
	}
	return write(k.seedPath(), []byte(rand.Text()), home.FileMode)
}

// readInbox returns "" if the inbox has no key yet.
func (k *Keys) readInbox(owner string) (string, error) {
	if k.realm == "" {
		return "", nil
	}
	seed, err := os.ReadFile(k.seedPath())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, seed)
	mac.Write([]byte(owner + " at " + k.realm))
	return (keyPrefix + base32.StdEncoding.EncodeToString(mac.Sum(nil)))[:keyLength], nil
}

// inboxSecrets returns the own keys of all the user's inboxes.
func (k *Keys) inboxSecrets(owner string) (secrets []string) {
	seeds, _ := os.ReadDir(k.home.Path(seedsDir))
	for _, seed := range seeds {
		if secret, _ := k.At(seed.Name()).readInbox(owner); secret != "" {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}
