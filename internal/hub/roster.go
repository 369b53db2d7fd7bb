package hub

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/backoff"
	"github.com/h2c/h2c/internal/hub/relay"
	"github.com/h2c/h2c/internal/server/control"
)

const rosterNote = "roster"

// A roster is what the hub keeps beside its tasks.
type roster struct {
	Hub     string      `json:"hub"`
	Port    int         `json:"port,omitempty"`
	Members []enrolment `json:"members"`
}

func (h *Hub) saveRoster() error {
	h.enrolling.Lock()
	defer h.enrolling.Unlock()
	return h.replace(nil, nil)
}

// replace swaps one member for another, on disk first. Either may be nil. Its caller holds h.enrolling.
func (h *Hub) replace(out, in *member) error {
	saved := roster{Hub: h.id, Port: h.broker.port}
	var members map[string]*member
	h.with(func() {
		members = maps.Clone(h.members)
		maps.DeleteFunc(members, func(_ string, m *member) bool { return m == out })
		if in != nil {
			members[in.Credential.ID] = in
		}
		for _, m := range members {
			saved.Members = append(saved.Members, m.enrolment)
		}
	})
	if err := h.Store.SetNote(rosterNote, saved); err != nil {
		return err
	}

	h.with(func() { h.members = members })
	if out != nil {
		out.stop()
		h.spawn(func() { h.clearAfter(out) })
	}
	if in != nil {
		return h.attend(in)
	}
	return nil
}

// clearAfter removes what NATS has of a former member.
func (h *Hub) clearAfter(m *member) {
	_ = backoff.Sleep(h.alive, time.Second) // for the answer to its last question
	h.broker.expel(m.Credential.ID)
	if !m.joined() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, lane := range lanes() {
		h.complain(m.line.Remove(ctx, lane), "clearing up after a node", "node", m.name())
	}
}

func (h *Hub) invite(invitation control.Invitation) (token string, err error) {
	url, err := h.broker.urlAt(invitation.Address)
	if err != nil {
		return "", err
	}
	if invitation.Life <= 0 {
		return "", api.ErrInvalidRequest.Errorf("a token has to expire, and not at once; give --expires a time such as 24h")
	}
	e := enrolment{Expires: time.Now().Add(invitation.Life)}
	e.Credential = relay.NewCredential(h.id)
	if invitation.Project != "" {
		e.Profile.Projects = []string{invitation.Project}
	}
	if err := checkNames(e.Profile.Projects); err != nil {
		return "", err
	}
	h.enrolling.Lock()
	defer h.enrolling.Unlock()
	if err := h.replace(nil, h.newMember(e)); err != nil {
		return "", err
	}

	e.Credential.URL, e.Credential.Pin = url, h.broker.pin
	return e.Credential.Token(), nil
}

// join uses an invitation up. A profile that is refused does not.
func (h *Hub) join(invited *member, profile relay.Profile) (welcome relay.Membership, err error) {
	h.enrolling.Lock()
	defer h.enrolling.Unlock()
	if invited.ctx.Err() != nil || time.Now().After(invited.Expires) {
		return welcome, api.ErrForbidden.Errorf("this token has expired; `h2c-hub invite` makes another")
	}
	if only := invited.Profile.Projects; only != nil && !slices.Equal(only, profile.Projects) {
		return welcome, api.ErrForbidden.Errorf("this token is only for --project %s", only[0])
	}
	if profile.Name, err = h.nameFor(profile); err != nil {
		return welcome, err
	}
	profile.Host = ""
	if len(profile.Projects) == 0 {
		return welcome, api.ErrInvalidRequest.Errorf("a node needs a project")
	}
	if err := checkNames(slices.Concat([]string{profile.Name}, profile.Projects, profile.Labels)); err != nil {
		return welcome, err
	}

	welcome = relay.Membership{Credential: relay.NewCredential(h.id), Profile: profile}
	node := h.newMember(enrolment{Membership: welcome, LastContact: time.Now()})
	node.greeted, node.confirmed = true, true // it has had no task
	if err := h.replace(invited, node); err != nil {
		return welcome, err
	}
	h.Log.Info("joined", "node", profile.Name, "projects", profile.Projects)
	h.Changed()
	return welcome, nil
}

func (h *Hub) nameFor(profile relay.Profile) (string, error) {
	if profile.Name != "" && h.node(profile.Name) != nil {
		return "", api.ErrConflict.Errorf("the hub already has a node %.100q; choose another --name, or revoke that one", profile.Name)
	}
	host := cmp.Or(profile.Host, "node")
	name := cmp.Or(profile.Name, host)
	for n := 2; h.node(name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", host, n)
	}
	return name, nil
}

const (
	maxName  = 100
	maxNames = 50
)

func checkNames(names []string) error {
	if len(names) > maxNames {
		return api.ErrInvalidRequest.Errorf("a node may have %d projects and labels in all", maxNames-1)
	}
	for _, name := range names {
		unprintable := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
		if name == "" || len(name) > maxName || name != strings.TrimSpace(name) || unprintable {
			return api.ErrInvalidRequest.Errorf("%.100q cannot be a name: that has 1 to %d bytes of printable text, with no space around it", name, maxName)
		}
	}
	return nil
}

func (h *Hub) leave(m *member, force bool) error {
	var inHand []string
	h.with(func() {
		for id, a := range m.held {
			if !a.lost {
				inHand = append(inHand, id)
			}
		}
	})
	slices.Sort(inHand)
	if len(inHand) > 0 && !force {
		return api.ErrConflict.Errorf("this node still works on %s. Wait or cancel; with --force the work goes on here, and the hub calls it lost",
			strings.Join(inHand, ", "))
	}
	return h.remove(m, "left the hub")
}

func (h *Hub) revoke(name string) error {
	m := h.node(name)
	if m == nil {
		return fmt.Errorf("there is no node %q; `h2c-hub nodes` lists them", name)
	}
	defer h.broker.expel(m.Credential.ID)
	return h.remove(m, "was revoked")
}

// remove ends a membership, and gives up the tasks that it held.
func (h *Hub) remove(m *member, how string) error {
	h.enrolling.Lock()
	defer h.enrolling.Unlock()
	if m.ctx.Err() != nil {
		return nil
	}
	if err := h.replace(m, nil); err != nil || !m.joined() {
		return err
	}

	var held []*assignment
	h.with(func() {
		m.online = false
		m.withdrawOffer()
		held = slices.Collect(maps.Values(m.held))
	})
	for _, a := range held {
		h.complain(h.abandon(a, m.name()), "giving up a task", "task", a.ID)
	}
	h.Log.Info(how, "node", m.name())
	h.Changed()
	return nil
}
