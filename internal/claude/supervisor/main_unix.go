//go:build unix

package supervisor

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

// Main takes over a process that was started as a supervisor, and otherwise
// returns at once. Call it first in main, and in TestMain.
func Main() {
	if !startedAsSupervisor(os.Args) {
		return
	}
	runtime.LockOSThread() // a child's parent-death signal is tied to the thread that started it
	s := &supervisor{
		lifeline: inherit(lifelineFD),
		report:   inherit(reportFD),
		lock:     inherit(lockFD),
		stop:     make(chan os.Signal, 1),
		family:   newFamily(),
	}
	signal.Notify(s.stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	run := s.supervise
	if os.Args[0] == guardName {
		run = s.guard
	}
	if err := run(); err != nil {
		fmt.Fprint(s.report, err)
	}
	runtime.KeepAlive(s) // a collected file is closed, and the lock would go with it
	syscall.Exit(0)      // os.Exit lingers for a second under the race detector
}

type supervisor struct {
	lifeline, report, lock *os.File
	stop                   chan os.Signal
	family                 *family
}

func inherit(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}

// supervise runs the worker until it ends or must stop.
func (s *supervisor) supervise() error {
	orders := bufio.NewReader(s.lifeline)
	spec, err := readOrder(orders)
	if err != nil {
		return errors.New("it was stopped first")
	}
	if spec.Dir != "" {
		if err := os.Chdir(spec.Dir); err != nil {
			return err
		}
	}
	if err := s.family.start(exec.Command(spec.Path, spec.Args...)); err != nil {
		return err
	}
	go func() {
		last, _ := io.ReadAll(orders) // however it ends, the starter is done with us
		if bytes.HasSuffix(last, []byte(killOrder)) {
			s.stop <- syscall.SIGKILL
		} else {
			s.stop <- syscall.SIGTERM
		}
	}()
	for stopped := false; !stopped && s.family.status == nil; {
		select {
		case how := <-s.stop:
			stopped = true
			if how == syscall.SIGKILL {
				_ = syscall.Kill(s.family.child, syscall.SIGKILL) // not yet reaped, so the pid is still its own
			}
		case <-s.family.changed:
			s.family.reap()
		}
	}
	s.family.end()
	if s.family.status != nil {
		fmt.Fprintf(s.report, endedReport, *s.family.status)
	}
	return nil
}

// guard runs the supervisor, and ends whatever that leaves behind.
func (s *supervisor) guard() error {
	self, err := executable(os.Args[1])
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{
		Path:       self,
		Args:       []string{supervisorName, os.Args[1]},
		ExtraFiles: []*os.File{s.lifeline, s.report, s.lock},
	}
	if err := s.family.start(cmd); err != nil {
		return err
	}
	for s.family.status == nil {
		select {
		case <-s.stop:
			_ = cmd.Process.Signal(syscall.SIGTERM)
		case <-s.family.changed:
			_ = cmd.Process.Signal(syscall.SIGCONT) // if it was stopped, it would watch nothing
			s.family.reap()
		}
	}
	s.family.end()
	return nil
}
