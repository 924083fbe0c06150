// Package sns stands in for SNS, with one topic whose subscriber is a writer.
package sns

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

const longestMessage = 256 << 10

func validSubject(subject string) bool {
	return utf8.RuneCountInString(subject) < 100 && !strings.ContainsFunc(subject, func(r rune) bool { return unicode.Is(unicode.C, r) })
}

// Message is what was published.
type Message struct {
	Subject string `json:"subject"`
	Message string `json:"message"`
}

// Takes reports whether a request is in the query protocol, which of the stand-ins only this one speaks.
func Takes(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Path == "/" && r.Header.Get("Content-Type") == "application/x-www-form-urlencoded"
}

// New serves Publish, and writes each Message as a line of JSON.
func New(topicARN string, subscriber io.Writer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, code, reason string) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", code, reason)
		}
		sent := Message{r.PostFormValue("Subject"), r.PostFormValue("Message")}
		switch {
		case r.PostFormValue("Action") != "Publish":
			refuse(http.StatusBadRequest, "InvalidAction", "the stand-in implements only Publish")
		case r.PostFormValue("TopicArn") != topicARN:
			refuse(http.StatusNotFound, "NotFound", "Topic does not exist")
		case sent.Message == "" || len(sent.Message) > longestMessage || !validSubject(sent.Subject):
			refuse(http.StatusBadRequest, "InvalidParameter", "Invalid parameter: Message or Subject")
		case json.NewEncoder(subscriber).Encode(sent) != nil:
			refuse(http.StatusInternalServerError, "InternalError", "the message could not be stored")
		default:
			fmt.Fprintf(w, "<PublishResponse><PublishResult><MessageId>%s</MessageId></PublishResult></PublishResponse>", uuid.NewString())
		}
	})
}
