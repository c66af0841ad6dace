package web

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

var screenshots = flag.String("screenshots", "", "save a picture of each view in this `folder`")

func tabs() []string {
	return []string{"overview", "queues", "nodes", "plan", "history", "policies", "schedule"}
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the browser")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal("the dashboard's tests need Chromium on PATH (apt-get install chromium); -short leaves them out")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal("starting Chromium: ", err)
	}
	return browser
}

// page is one tab on a rig's dashboard. An exception or a breach of the content policy fails the test.
type page struct {
	t   *testing.T
	tab context.Context
}

func openPage(browser context.Context, t *testing.T, r *rig) page {
	t.Helper()
	server := httptest.NewServer(r.mux)
	t.Cleanup(server.Close)
	tab, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	p := page{t, tab}
	p.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(server.URL))
	p.run(`window.faults = [];
		for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
			addEventListener(kind, (e) => faults.push(kind + ": " + (e.message ?? e.reason ?? e.blockedURI)));
		}`)
	t.Cleanup(func() { p.expect(`faults.join()`, "") })
	p.await(`view.dataset.view === "overview"`)
	return p
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.tab, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func (p page) run(script string) {
	p.t.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](script))
}

func (p page) text(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.tab, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.t.Fatal(expression, ": ", err)
	}
	return text
}

func (p page) expect(expression, want string) {
	p.t.Helper()
	if got := p.text(expression); got != want {
		p.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await polls from here, since the content policy forbids the evaluation that polling in the page needs.
func (p page) await(condition string) {
	p.t.Helper()
	for start := time.Now(); p.text(condition) != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			p.t.Fatalf("%s never held. The page says: %s", condition, p.text("document.body.innerText"))
		}
	}
}

// show opens a view, waits until it is painted, and returns its text.
func (p page) show(address string) string {
	p.t.Helper()
	p.run(fmt.Sprintf(`view.ariaBusy = true; history.replaceState(null, "", %q); dispatchEvent(new Event("hashchange"))`, "#"+address))
	p.await(`view.ariaBusy === "false" && [...view.querySelectorAll("canvas")].every((c) => c.width > 0)`)
	text := p.text("view.innerText")
	if strings.Contains(text, "Nothing to show") || strings.Contains(text, "NaN") || strings.Contains(text, "undefined") {
		p.t.Errorf("%s: %s", address, text)
	}
	return text
}

func (p page) press(keys ...string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (p page) photograph(name string) {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(p.tab, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600)
	}
	if err != nil {
		p.t.Error(err)
	}
}

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	t.Run("hostile names stay text", func(t *testing.T) { hostileNames(browser, t) })
	t.Run("keyboard", func(t *testing.T) { keyboard(browser, t) })
	t.Run("themes", func(t *testing.T) { themes(browser, t) })
	t.Run("idle, then failing", func(t *testing.T) { idleThenFailing(browser, t) })
	t.Run("1000 queues and 12000 nodes", func(t *testing.T) { atScale(browser, t) })
}

func hostileNames(browser context.Context, t *testing.T) {
	const markup = `<img/src=x/onerror=alert(1)>"'&amp;#?`
	r := newRig(t, opposite("root."+markup, "root.b"), fmt.Sprintf(`{queues: {root.b: {entitlement: 60%%}}, windows: [{name: %q, timezone: UTC, from: "22:00", to: "06:00", policy: pf}]}`, markup))
	r.steer()
	r.cycles(2)
	r.tamper = func(s *snapshot.Snapshot) error {
		s.Apps[0].User = markup + "\u202e"
		s.Apps[0].Tagged = &yarnclient.Tagged{Name: markup, Tags: []string{"fairlead.deadline=" + fmt.Sprint(s.Time.Unix()-1)}}
		s.Nodes[0].ID = markup
		return nil
	}
	r.cycles(1)
	p := openPage(browser, t, r)
	app := r.daemon.Status().Snapshot.Apps[0].ID
	for _, address := range append(tabs(), "history?id=1&all", "queues?subject="+url.QueryEscape(markup), "queues?subject=no"+url.QueryEscape(markup[:12]), "queues?subject="+app) {
		text := p.show(address)
		if !strings.Contains(text, markup[:12]) && address != "plan" && address != "history" || strings.Contains(text, "\u202e") {
			t.Errorf("%s does not show the name as text: %s", address, text)
		}
		p.expect(`view.querySelector("img")`, "null")
		p.photograph("hostile-" + strings.Split(address, "?")[0])
	}
	if text := p.show("schedule"); !strings.Contains(text, markup+`\u202e`) || !strings.Contains(text, "Policy pf") {
		t.Errorf("the schedule lacks the deadline or the window: %s", text)
	}
}

func keyboard(browser context.Context, t *testing.T) {
	r := newRig(t, opposite("root.data.etl", "root.data.spark", "root.web"), "")
	r.cycles(3)
	p := openPage(browser, t, r)
	const focused = "document.activeElement.innerText.trim().split(/\\s/)[0]"
	p.press(strings.Repeat(kb.Tab, 6))
	p.expect(focused, "Queues")
	p.press(kb.Enter)
	p.await(`view.dataset.view === "queues"`)
	p.press(strings.Repeat(kb.Tab, 7), kb.ArrowDown, kb.ArrowLeft, kb.ArrowDown)
	p.expect(focused, "web")
	p.press(kb.ArrowUp, kb.ArrowRight, kb.ArrowRight, kb.Enter)
	p.await(`view.querySelector("aside h2").innerText.startsWith("root.data.etl holds")`)
	p.photograph("keyboard")

	p.run(`window.old = view.firstChild`)
	r.cycles(1)
	p.await(`!old.isConnected`)
	p.expect(focused, "etl")
	p.press(kb.Tab, kb.Home)
	p.expect(`view.querySelector(".cursor").getAttribute("visibility")`, "visible")
	p.press("/")
	p.expect("document.activeElement.id", "subject")
	p.press(kb.Backspace, "web", kb.Enter) // chromedp types the slash even though the page has cancelled it
	p.await(`view.querySelector("aside h2").innerText.startsWith("root.web holds")`)

	p.show("nodes")
	p.run(`view.querySelector("canvas").focus()`)
	p.press(kb.ArrowRight)
	p.expect(`/GiB of/.test(view.querySelector(".readout").innerText)`, "true")
}

// lowestContrast is the WCAG ratio of the page's least legible text against a card.
const lowestContrast = `(() => {
	const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
		.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
	const card = luminance(getComputedStyle(view.querySelector(".card")).backgroundColor);
	const texts = [...document.querySelectorAll("body *")].filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()));
	return Math.min(...texts.map((e) => luminance(getComputedStyle(e).color)).map((text) => Math.max(text / card, card / text)));
})()`

func themes(browser context.Context, t *testing.T) {
	r := newRig(t, opposite("root.data.etl", "root.data.spark", "root.web"), "")
	r.cycles(8)
	r.steer()
	r.cycles(16)
	p := openPage(browser, t, r)
	backgrounds := map[string]bool{}
	for range 2 {
		theme := p.text("document.documentElement.dataset.theme")
		backgrounds[p.text("getComputedStyle(document.body).backgroundColor")] = true
		for _, tab := range tabs() {
			p.show(tab)
			p.expect(lowestContrast+" >= 4.5", "true")
			p.photograph(theme + "-" + tab)
		}
		p.run(`theme.click()`)
	}
	if len(backgrounds) != 2 {
		t.Errorf("the themes have the backgrounds %v", backgrounds)
	}
	p.do(chromedp.EmulateViewport(420, 900))
	for _, tab := range tabs() {
		p.show(tab)
		p.expect("document.documentElement.scrollWidth <= innerWidth", "true")
		p.photograph("narrow-" + tab)
	}
}

func idleThenFailing(browser context.Context, t *testing.T) {
	cluster := opposite("root.a")
	cluster.Jobs = nil
	r := newRig(t, cluster, "")
	p := openPage(browser, t, r)
	p.expect(`/no plan yet/.test(view.innerText)`, "true")
	r.cycles(1)
	p.await(`/nothing to gain/.test(view.innerText)`)
	for _, tab := range append(tabs(), "queues?subject=a") {
		p.show(tab)
	}
	r.tamper = func(*snapshot.Snapshot) error { return os.ErrDeadlineExceeded }
	if err := r.daemon.Cycle(t.Context()); err == nil {
		t.Fatal("the cycle did not fail")
	}
	p.await(`/last cycle failed/.test(banners.innerText)`)
}

// atScale bounds the size of the page, which is what keeps it quick, and only logs the time.
func atScale(browser context.Context, t *testing.T) {
	r := newRig(t, large(), "interval: 5s")
	r.cycles(2)
	p := openPage(browser, t, r)
	for _, address := range append(tabs(), "plan?all", "queues?subject=team999") {
		p.show(address)
		p.run(`scrollTo(0, 200); window.scrolled = scrollY`)
		start := time.Now()
		p.show(address)
		p.expect(`scrollY - scrolled`, "0")
		p.run(`scrollTo(0, 0)`)
		t.Logf("%s: %s elements, redrawn in %v", address, p.text(`view.querySelectorAll("*").length`), time.Since(start).Round(time.Millisecond))
		p.expect(`view.querySelectorAll("*").length < 4000`, "true")
		p.photograph("large-" + strings.ReplaceAll(address, "?", "-"))
	}
	p.expect(`view.querySelector("[aria-selected=true]").innerText.includes("team999")`, "true")
	p.run(`view.querySelector("input").focus()`)
	p.press("team77")
	p.expect(`view.querySelectorAll("tbody tr").length`, "11")
}
