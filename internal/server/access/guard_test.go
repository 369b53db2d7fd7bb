package access

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/h2c/h2c/internal/config"
)

// statusOf returns what a guard answers to a request on loopback with one header.
func statusOf(guard func(http.Handler) http.Handler, header, value string) int {
	loopback := &link{local: netip.MustParseAddrPort("127.0.0.1:9200"), remote: netip.MustParseAddrPort("127.0.0.1:40000")}
	request := httptest.NewRequestWithContext(context.WithValue(context.Background(), linkKey{}, loopback), "GET", "http://127.0.0.1:9200/", nil)
	request.Header.Set(header, value)
	if header == "Host" {
		request.Host = value
	}
	response := httptest.NewRecorder()
	guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(response, request)
	return response.Code
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	guard := NewGuard(newSigner(t).home, "shop", config.Settings{Hosts: []string{"h2c.example.com"}})
	for want, headers := range map[int][][2]string{
		http.StatusForbidden: {
			{"Host", "evil.example"}, {"Host", "localhost.evil.example"}, {"Host", "127.0.0.1.evil.example:80"},
			{"Origin", "https://evil.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "https://h2c.example.com:8443"},
		},
		http.StatusOK: {
			{"Host", "localhost:1234"}, {"Host", "[::1]"}, {"Host", "h2c.example.com"},
			{"Origin", "http://127.0.0.1:9200"}, {"Origin", "https://h2c.example.com"},
		},
	} {
		for _, header := range headers {
			if got := statusOf(guard.SameSite, header[0], header[1]); got != want {
				t.Errorf("%s: got %d, want %d", header, got, want)
			}
		}
	}
}

func TestWrongKeysAreSlowedAndTheRightOneStillWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const guesses = 60
		s, began := newSigner(t), time.Now()
		guard, statuses := s.guard(), make(chan int, guesses)
		for range guesses {
			go func() { statuses <- statusOf(guard.Authenticate, "Authorization", "Bearer h2c_wrong") }()
		}
		synctest.Wait()
		if got := statusOf(guard.Authenticate, "Authorization", "Bearer "+s.owner); got != http.StatusOK || time.Since(began) > 0 {
			t.Errorf("the right key got %d after %v", got, time.Since(began))
		}

		counts := map[int]int{}
		for range guesses {
			counts[<-statuses]++
		}
		tried := counts[http.StatusUnauthorized]
		if tried <= freeFailures || tried > freeFailures+2*failuresPerSecond || tried+counts[http.StatusTooManyRequests] != guesses || time.Since(began) < time.Second {
			t.Errorf("the wrong ones got %v within %v", counts, time.Since(began))
		}
	})
}
