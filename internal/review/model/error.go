package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/org/skillscan-action/internal/system/web"
)

// Replies that do not count as an answer, even if their text parses.
var (
	errRefusal   = errors.New("the model refused to answer")
	errCutOff    = errors.New("the reply was cut off")
	errMalformed = errors.New("malformed reply")
)

// refusal names the provider's category for a refusal, such as "cyber", if it gave one.
func refusal(category string) error {
	if category == "" {
		return errRefusal
	}
	return fmt.Errorf("%w (category: %s)", errRefusal, category)
}

// Error is a failure to get an answer. Its text never contains the API key.
type Error struct {
	// Status is the HTTP status with which the provider rejected the request, or 0.
	Status int
	// Permanent says that every other request would fail too: the key is wrong,
	// the credit is used up, or the model does not exist.
	Permanent bool
	text      string
}

func (e *Error) Error() string { return e.text }

func (m *Model) failure(err error) *Error {
	failure, text := &Error{}, err.Error()
	if status, ok := errors.AsType[*web.StatusError](err); ok {
		message := errorMessage(status.Body)
		if status.Code == http.StatusUnauthorized {
			message = "check the API key" // the provider's own message may quote part of the key
		}
		if message != "" {
			text += ": " + message
		}
		failure.Status, failure.Permanent = status.Code, isPermanent(status.Code, message)
	}
	// Remove the key before shortening the text, or half of the key could remain.
	failure.text = fmt.Sprintf("%s: %.300s", m.Name, strings.Join(strings.Fields(m.withoutKey(text)), " "))
	return failure
}

// errorMessage reads {"error": {"message": …}}. Gemini wraps that object in an array.
func errorMessage(body []byte) string {
	var replies [1]struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &replies) != nil && json.Unmarshal(body, &replies[0]) != nil {
		return ""
	}
	return replies[0].Error.Message
}

func isPermanent(status int, message string) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusNotFound:
		return true
	case http.StatusBadRequest, http.StatusForbidden:
		// Gemini answers 400 to a wrong key, and Anthropic to a key that needs a workspace.
		message = strings.ToLower(message)
		return strings.Contains(message, "api key") || strings.Contains(message, "auth key")
	}
	return false
}

func (m *Model) withoutKey(text string) string {
	const shortestKey = 8 // a shorter key is a placeholder, and could occur in the text by chance
	if len(m.key) < shortestKey {
		return text
	}
	return strings.ReplaceAll(text, m.key, "[redacted]")
}
