package store

import "sync"

// A feed wakes those who follow one task. It keeps the latest entries, so that
// followers who are up to date share them and leave the database alone.
type feed struct {
	members int // guarded by feeds.mu

	mu       sync.Mutex
	tail     []Entry
	appended signal
	moved    signal
}

// since returns the entries after a Seq, if the tail knows them, and a channel that is closed when there are more.
func (f *feed) since(after int64) (batch []Entry, known bool, appended <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n := int64(len(f.tail)); n > 0 {
		skip := after + 1 - f.tail[0].Seq
		if 0 <= skip && skip < n || skip == n && !f.tail[n-1].Final() {
			batch, known = f.tail[skip:], true
		}
	}
	return batch, known, f.appended.next()
}

func (f *feed) nextMove() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.moved.next()
}

func (f *feed) publish(entries []Entry, moved bool) {
	f.mu.Lock()
	defer f.mu.Unlock()

	// Followers may still hold the old tail, so the new one is a copy.
	keep, size := 0, 0
	for ; keep < len(f.tail) && keep+len(entries) < batchEntries; keep++ {
		size += f.tail[len(f.tail)-1-keep].size
		if size > batchBytes {
			break
		}
	}
	f.tail = append(append(make([]Entry, 0, keep+len(entries)), f.tail[len(f.tail)-keep:]...), entries...)

	f.appended.fire()
	if moved {
		f.moved.fire()
	}
}

// A signal is a broadcast that can be waited for in a select. Its owner locks around it.
type signal struct{ waiting chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) fire() {
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}

// feeds has a feed for each task that somebody follows, and one without entries for all tasks.
type feeds struct {
	all feed

	mu     sync.Mutex
	byTask map[string]*feed
}

func (fs *feeds) join(id string) *feed {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.byTask[id] == nil {
		fs.byTask[id] = new(feed)
	}
	fs.byTask[id].members++
	return fs.byTask[id]
}

func (fs *feeds) leave(id string) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.byTask[id].members--; fs.byTask[id].members == 0 {
		delete(fs.byTask, id)
	}
}

func (fs *feeds) publish(id string, entries []Entry, moved bool) {
	fs.mu.Lock()
	f := fs.byTask[id]
	fs.mu.Unlock()
	if f != nil {
		f.publish(entries, moved)
	}
	fs.all.publish(nil, moved)
}
