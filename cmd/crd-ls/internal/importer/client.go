package importer

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	maxRetries = 4
	// maxWait bounds the pause before a request is made again.
	maxWait = time.Minute
)

// client returns the one that all downloads share.
func (im *Importer) client() *http.Client {
	im.clientOnce.Do(func() {
		policy := &retry.GenericPolicy{Retryable: isTransient, Backoff: backoff, MaxWait: maxWait, MaxRetry: maxRetries}
		noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		once := &attempts{client: &http.Client{Timeout: im.Timeout, CheckRedirect: noRedirect}, logins: sync.OnceValue(helmLogins)}
		im.shared = &http.Client{Transport: &retry.Transport{Base: once, Policy: func() retry.Policy { return policy }}}
	})
	return im.shared
}

func isTransient(response *http.Response, err error) (bool, error) {
	return err == nil && (response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError), err
}

func backoff(attempt int, response *http.Response) time.Duration {
	asked := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 16); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if then, err := http.ParseTime(asked); err == nil {
		return time.Until(then)
	}
	pause := 250 * time.Millisecond << attempt
	return pause + rand.N(pause)
}

// attempts sends every request by itself, so that each retry and redirect has its own time limit and its own host's login.
type attempts struct {
	client *http.Client
	logins func() []login
	// silent has the error of each host that has not answered. It is not asked again.
	silent sync.Map
}

func (a *attempts) RoundTrip(request *http.Request) (*http.Response, error) {
	if err, isSilent := a.silent.Load(request.URL.Host); isSilent {
		return nil, err.(error)
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", userAgent)
	request.Header.Del("Referer") // after a redirect it has the first URL's query
	if l, found := loginFor(request.Context(), a.logins(), request.URL); found && request.Header.Get("Authorization") == "" {
		request.SetBasicAuth(l.Username, l.Password)
	}
	response, err := a.client.Do(request)
	if isTimeout(err) {
		a.silent.Store(request.URL.Host, err)
	}
	return response, err
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// explain shortens a request's error, and drops the URL from it.
func (im *Importer) explain(err error) error {
	if isTimeout(err) {
		return fmt.Errorf("no answer within %s; `crd-ls import --timeout` allows more", im.Timeout)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return im.explain(failure.Err)
	}
	return err
}
