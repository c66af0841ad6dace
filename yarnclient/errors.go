package yarnclient

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/goccy/go-json"
)

var (
	// ErrUnreachable marks a request that got no answer and changed nothing.
	ErrUnreachable = errors.New("no answer")
	// ErrUncertain marks a write that got no answer. Read the cluster before deciding what to send next.
	ErrUncertain = errors.New("no answer, so the change may or may not have been made")
	// ErrCredentials is for a transport to wrap when it could not sign a request, and so did not send it.
	ErrCredentials = errors.New("cannot log in")
	// ErrNoConf means that the ResourceManager does not show its configuration, and no local copy was given.
	ErrNoConf = errors.New("the ResourceManager's configuration is not readable")
	// ErrUnsupportedScheduler means that the cluster runs neither the Capacity nor the Fair Scheduler.
	ErrUnsupportedScheduler = errors.New("fairlead steers only the Capacity and Fair Schedulers")
)

const maxMessage = 2000

var (
	pageTitle  = regexp.MustCompile(`(?is)<title>(.*?)</title>`)
	credential = regexp.MustCompile(`(?i)\b(Basic|Negotiate|Bearer) [A-Za-z0-9+/._-]{8,}=*|(hadoop\.auth)=\S+`)
)

// StatusError is a refusal by the ResourceManager.
type StatusError struct {
	Method, URL string
	Status      int
	Message     string
	// Advice replaces the default advice for the status.
	Advice string
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s %s: status %d: %s", e.Method, e.URL, e.Status, e.Message)
	if e.Advice != "" {
		return text + " (" + e.Advice + ")"
	}
	if e.IsDenial() {
		text += " (check fairlead's credentials, and that its user is in yarn.admin.acl)"
	}
	return text
}

// IsDenial reports whether the caller lacks permission. With yarn.acl.enable off, only the scheduler's own mutation
// policy refuses an update, and with status 400.
func (e *StatusError) IsDenial() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden ||
		e.Status == http.StatusBadRequest && strings.Contains(e.Message, "is not admin of all modified queues")
}

func newStatusError(method, address string, response *http.Response, body io.Reader) *StatusError {
	message := explanation(body)
	if target, err := response.Location(); err == nil {
		// The query is left out because login pages carry tokens there.
		message = fmt.Sprintf("redirected to %s://%s%s, which fairlead does not follow", target.Scheme, target.Host, target.Path)
	}
	return &StatusError{Method: method, URL: address, Status: response.StatusCode, Message: cmp.Or(message, http.StatusText(response.StatusCode))}
}

// explanation finds the cause in a RemoteException, an error page or plain text, as one line.
func explanation(body io.Reader) string {
	raw, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	var remote struct {
		RemoteException struct{ Exception, Message string }
	}
	text := string(raw)
	if json.Unmarshal(raw, &remote) == nil && remote.RemoteException.Exception != "" {
		text = cmp.Or(remote.RemoteException.Message, remote.RemoteException.Exception)
	} else if title := pageTitle.FindStringSubmatch(text); title != nil {
		text = title[1]
	}
	text = credential.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1$2 [hidden]")
	if len(text) > maxMessage {
		text = text[:maxMessage] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

// acknowledgement accepts the reply to a write: nothing, a sentence or JSON, but not a proxy's login page.
func acknowledgement(body io.Reader) error {
	start, err := io.ReadAll(io.LimitReader(body, 512))
	if err != nil {
		return err
	}
	if start = bytes.ToLower(start); bytes.Contains(start, []byte("<html")) || bytes.Contains(start, []byte("<!doctype html")) {
		return errors.New("a web page answered in place of the ResourceManager")
	}
	return nil
}

func (r call) unanswered(address string, cause error, connected bool) error {
	if wrapper, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapper.Err
	}
	if errors.Is(cause, ErrCredentials) {
		return fmt.Errorf("%s %s: %w", r.method, address, cause)
	}
	kind := ErrUnreachable
	if r.changesTheCluster && connected {
		kind = ErrUncertain
	}
	return fmt.Errorf("%s %s: %w: %w", r.method, address, kind, cause)
}
