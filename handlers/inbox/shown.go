package inbox

import (
	"maps"
	"sync"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
)

// shownRequests holds the requests that each caller has been shown since its last answer to their task.
// Its zero value is ready, and it is safe for concurrent use.
type shownRequests struct {
	mu       sync.Mutex
	byReader map[reader]map[string]api.PermissionRequest // by id, and without their input
}

type reader struct{ caller, taskID string }

func (s *shownRequests) add(caller string, requests ...api.PermissionRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now().UnixMilli()
	for _, request := range requests {
		if request.Expires <= now {
			continue
		}
		r := reader{caller, request.TaskID}
		if s.byReader[r] == nil {
			s.dropExpired(now)
			s.byReader[r] = map[string]api.PermissionRequest{}
		}
		request.Input = nil
		s.byReader[r][request.RequestID] = request
	}
}

func (s *shownRequests) dropExpired(now int64) {
	if s.byReader == nil {
		s.byReader = map[reader]map[string]api.PermissionRequest{}
	}
	maps.DeleteFunc(s.byReader, func(_ reader, requests map[string]api.PermissionRequest) bool {
		maps.DeleteFunc(requests, func(_ string, request api.PermissionRequest) bool { return request.Expires <= now })
		return len(requests) == 0
	})
}

func (s *shownRequests) has(caller string, request api.PermissionRequest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, shown := s.byReader[reader{caller, request.TaskID}][request.RequestID]
	return shown
}

// take returns what a caller has been shown of a task, and forgets it.
func (s *shownRequests) take(caller, taskID string) map[string]api.PermissionRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.byReader[reader{caller, taskID}]
	delete(s.byReader, reader{caller, taskID})
	return requests
}
