package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/home"
)

// A browser never keeps a key. It signs in with a code or a pasted key, and keeps a session:
//
//	h2c-session.EXPIRY.NONCE.SIGNATURE
//
// The signature takes in the key's digest, so a session outlasts a restart and ends with its key. Only endings
// are stored: an empty file for each session that has signed out, and a salt that changes when all are ended.
// Sessions from h2c 1.0 have no nonce, and are otherwise the same.
const (
	sessionPrefix = "h2c-session."
	sessionLife   = 30 * 24 * time.Hour

	endingsDir = "ended-sessions"
	saltFile   = "salt"
)

// NewSession returns a secret that stands for the caller's key at this inbox.
func (g *Guard) NewSession(caller Caller) (string, error) {
	if err := caller.maySignIn(); err != nil {
		return "", err
	}
	salt, err := g.salt()
	if err != nil {
		return "", api.ErrStorage.Errorf("no session can be started: %w", err)
	}
	claim := fmt.Sprintf("%s%d.%s.", sessionPrefix, time.Now().Add(sessionLife).Unix(), rand.Text())
	return signSession(claim, caller.key.Digest, g.realm+salt), nil
}

func (c Caller) maySignIn() error {
	switch {
	case c.key == nil:
		return api.ErrForbidden.Errorf("signing a browser in takes one of h2c's own keys")
	case c.session != "":
		return api.ErrForbidden.Errorf("a session gets neither another nor a sign-in code; that takes a key")
	}
	return nil
}

// EndSession ends the session that the caller has used, for good.
func (g *Guard) EndSession(caller Caller) error {
	if caller.session == "" {
		return api.ErrInvalidRequest.Errorf("this request was made with a key, and has no session to end")
	}
	endings, _ := os.ReadDir(g.endings())
	for _, ending := range endings {
		if ending.Name() != saltFile && expired(ending.Name()) {
			_ = os.Remove(g.endings(ending.Name())) // the next sign-out tries again
		}
	}
	return recordEnding(g.endingOf(caller.session), "")
}

// EndAllSessions ends every session at this inbox, and every sign-in code. Keys stay as they are.
func (g *Guard) EndAllSessions(caller Caller) error {
	if caller.Name != Owner {
		return api.ErrForbidden.Errorf("only the owner may end all sessions")
	}
	g.codes.voidAll()
	return recordEnding(g.endings(saltFile), rand.Text())
}

func recordEnding(path, content string) error {
	err := os.MkdirAll(filepath.Dir(path), home.DirMode)
	if err == nil {
		err = atomicfile.Write(path, []byte(content), home.FileMode)
	}
	if err != nil {
		return api.ErrStorage.Errorf("no session was ended: %w", err)
	}
	return nil
}

// checkSession returns the key that a session stands for, or nil if it is forged or has ended.
func (g *Guard) checkSession(secret string) (*Key, error) {
	if expired(strings.TrimPrefix(secret, sessionPrefix)) {
		return nil, nil
	}
	salt, err := g.salt()
	if err != nil {
		return nil, err
	}
	claim := secret[:strings.LastIndexByte(secret, '.')+1]
	key, err := g.keys.find(func(key Key) bool {
		return hmac.Equal([]byte(secret), []byte(signSession(claim, key.Digest, g.realm+salt)))
	})
	if key == nil {
		return nil, err
	}
	if _, err := os.Stat(g.endingOf(secret)); !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return key, nil
}

func signSession(claim, keyDigest, realm string) string {
	mac := hmac.New(sha256.New, []byte(keyDigest))
	mac.Write([]byte(claim + realm))
	return claim + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// expired reports whether text fails to start with a Unix time that is yet to come.
func expired(text string) bool {
	stated, _, _ := strings.Cut(text, ".")
	expires, _ := strconv.ParseInt(stated, 10, 64)
	return time.Now().Unix() >= expires
}

func (g *Guard) endings(name ...string) string {
	return g.home.Path(append([]string{endingsDir, g.realm}, name...)...)
}

// endingOf returns the file that says a genuine session has ended. Its name tells when it can go.
func (g *Guard) endingOf(session string) string {
	expiry, _, _ := strings.Cut(strings.TrimPrefix(session, sessionPrefix), ".")
	return g.endings(expiry + "." + digest(session))
}

// salt is empty until all sessions are ended for the first time.
func (g *Guard) salt() (string, error) {
	salt, err := os.ReadFile(g.endings(saltFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(salt), err
}
