package hub

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/queue"
	"github.com/h2c/h2c/internal/task"
)

// metrics count from the hub's start, by project.
type metrics struct {
	handler                 http.Handler
	ended, cost             *prometheus.CounterVec
	queueWait, approvalWait *prometheus.HistogramVec
}

func newMetrics(h *Hub) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(h.gauges), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	waits := func(name, help string) *prometheus.HistogramVec {
		buckets := []float64{0.01, 0.1, 1, 10, 60, 300, 1800, 7200, 86400}
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{"project"})
	}
	return &metrics{
		handler:      promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		ended:        counter("h2c_tasks_ended_total", "Tasks that have ended, as done or by their failure.", "project", "outcome"),
		cost:         counter("h2c_cost_usd_total", "What those tasks cost.", "project"),
		queueWait:    waits("h2c_queue_wait_seconds", "The time from a task's creation to its start."),
		approvalWait: waits("h2c_approval_wait_seconds", "The time from a request to the decision on it."),
	}
}

// Metrics serves them to Prometheus.
func (h *Hub) Metrics() http.Handler { return h.metrics.handler }

// withdrawn counts a task that no node had.
func (h *Hub) withdrawn(t *queue.Task, why *task.Failure) {
	h.metrics.ended.WithLabelValues(t.Job.Project, string(why.Code)).Inc()
}

// observe counts events that have been stored. Its caller holds a.writing.
func (m *metrics) observe(a *assignment, events []api.Event) {
	project := a.Job.Project
	end := func(outcome string, usage *api.Usage) {
		if !a.lost { // or it has been counted
			m.ended.WithLabelValues(project, outcome).Inc()
		}
		if usage != nil && usage.TotalCostUSD > 0 {
			m.cost.WithLabelValues(project).Add(usage.TotalCostUSD)
		}
	}
	for _, event := range events {
		switch {
		case event.Started != nil:
			m.queueWait.WithLabelValues(project).Observe(time.UnixMilli(event.Started.Time).Sub(a.Accepted).Seconds())
		case event.PermissionRequest != nil:
			a.asked[event.PermissionRequest.RequestID] = time.Now()
		case event.Decision != nil:
			if asked, found := a.asked[event.Decision.RequestID]; found {
				m.approvalWait.WithLabelValues(project).Observe(time.Since(asked).Seconds())
				delete(a.asked, event.Decision.RequestID)
			}
		case event.Done != nil:
			end(string(api.StatusDone), event.Done.Usage)
		case event.Failed != nil:
			end(string(event.Failed.Failure), event.Failed.Usage)
		}
	}
}

var (
	depthGauge  = prometheus.NewDesc("h2c_queue_depth", "Tasks that no node has taken yet.", []string{"project"}, nil)
	tasksGauge  = prometheus.NewDesc("h2c_tasks", "Tasks in the store.", []string{"status"}, nil)
	onlineGauge = prometheus.NewDesc("h2c_node_online", "1 for a node that is online, otherwise 0.", []string{"node"}, nil)
)

// gauges reads the hub's state at each scrape.
func (h *Hub) gauges(out chan<- prometheus.Metric) {
	set := func(desc *prometheus.Desc, label string, value int64) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), label)
	}
	depths := map[string]int64{}
	for _, node := range h.Nodes() {
		set(onlineGauge, node.Name, map[bool]int64{true: 1}[node.Online])
		for _, project := range node.Projects {
			depths[project] = 0
		}
	}
	for _, t := range h.Queued() {
		depths[t.Job.Project]++
	}
	for project, depth := range depths {
		set(depthGauge, project, depth)
	}

	counts, err := h.Store.Counts()
	if err != nil {
		out <- prometheus.NewInvalidMetric(tasksGauge, err)
	}
	for status, count := range counts {
		set(tasksGauge, string(status), count)
	}
}
