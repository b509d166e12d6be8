package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// A browser is a headless Chromium, driven over a pipe by the DevTools protocol.
type browser struct {
	*testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	events   []message
}

type message struct {
	ID     int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Message string }
}

func newBrowser(t *testing.T) *browser {
	var program string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
		}
	}
	if program == "" || runtime.GOOS == "windows" {
		t.Skip("there is no chromium on the path")
	}
	//nolint:usetesting // the browser's child processes may still write there as the test ends
	profile := must(os.MkdirTemp("", "chromium-"))
	args := []string{
		"--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--window-size=1000,800", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + profile, "--host-resolver-rules=MAP * ~NOTFOUND",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	itsCommands, commands, err := os.Pipe()
	replies, itsReplies, failure := os.Pipe()
	process := exec.CommandContext(t.Context(), program, args...)
	process.ExtraFiles = []*os.File{itsCommands, itsReplies}
	process.Cancel = commands.Close // the browser exits when the pipe closes
	if err != nil || failure != nil || process.Start() != nil {
		t.Fatalf("cannot start %s", program)
	}
	itsCommands.Close()
	itsReplies.Close()
	t.Cleanup(func() {
		_ = process.Wait()
		_ = replies.Close()
		_ = os.RemoveAll(profile)
	})

	b := &browser{T: t, commands: commands, replies: bufio.NewReader(replies)}
	var ids struct{ TargetID, SessionID string }
	b.call("Target.createTarget", `{"url": "about:blank"}`, &ids)
	b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, ids.TargetID), &ids)
	b.session = fmt.Sprintf(`"sessionId": %q, `, ids.SessionID)
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", "{}", &struct{}{})
	}
	return b
}

func (b *browser) next() (m message) {
	text, err := b.replies.ReadBytes(0)
	if err != nil || json.Unmarshal(text[:len(text)-1], &m) != nil || m.Error != nil {
		b.Fatalf("the browser said %s: %v", text, err)
	}
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) call(method, params string, result any) {
	b.lastID++
	must(fmt.Fprintf(b.commands, `{%s"id": %d, "method": %q, "params": %s}`+"\x00", b.session, b.lastID, method, params))
	for {
		if m := b.next(); m.ID == b.lastID {
			must(0, json.Unmarshal(m.Result, result))
			return
		}
	}
}

// A view is what a browser made of a page.
type view struct {
	Charts, Scripts int
	Text            string
	WideTables      int      // those that have to be scrolled sideways
	Overflowing     []string // the texts of charts that reach past their edge
	troubles        []string // console messages, dialogs and requests
}

const inspection = `(() => {
	document.querySelectorAll("details").forEach(d => d.open = true)
	const outside = (t, a = t.getBoundingClientRect(), b = t.ownerSVGElement.getBoundingClientRect()) =>
		a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1
	return {
		Charts: [...document.querySelectorAll("figure svg")]
			.filter(s => s.getBoundingClientRect().height > 50 && s.querySelector("text")).length,
		WideTables: [...document.querySelectorAll(".scroll")].filter(d => d.scrollWidth > d.clientWidth).length,
		Scripts: document.scripts.length, Text: document.body.textContent,
		Overflowing: [...document.querySelectorAll("svg text")].filter(t => outside(t)).map(t => t.textContent),
	}
})()`

func (b *browser) open(path string) view {
	b.events = nil
	b.call("Page.navigate", fmt.Sprintf(`{"url": %q}`, "file://"+path), &struct{}{})
	for i := 0; ; i++ {
		for i == len(b.events) {
			b.next()
		}
		if b.events[i].Method == "Page.loadEventFired" {
			break
		}
	}
	var reply struct{ Result struct{ Value view } }
	b.call("Runtime.evaluate", fmt.Sprintf(`{"expression": %q, "returnByValue": true}`, inspection), &reply)
	v := reply.Result.Value
	for _, e := range b.events {
		var params struct{ Request struct{ URL string } }
		_ = json.Unmarshal(e.Params, &params)
		switch e.Method {
		case "Network.requestWillBeSent":
			if url := params.Request.URL; url != "file://"+path && !strings.HasPrefix(url, "data:") {
				v.troubles = append(v.troubles, "a request for "+url)
			}
		case "Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Page.javascriptDialogOpening":
			v.troubles = append(v.troubles, string(e.Params))
		}
	}
	return v
}
