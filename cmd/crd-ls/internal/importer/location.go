package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	userAgent = "crd-ls"
	// maxDownload is far above the largest bundles of CRDs that projects publish.
	maxDownload = 128 << 20
)

// A location is a URL or a path.
type location struct {
	url  *url.URL
	path string
}

func parseLocation(text string) (location, error) {
	if !strings.Contains(text, "://") {
		return location{path: text}, nil
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return location{}, errors.New("malformed URL") // the cause may repeat a password
	}
	if parsed.Scheme != "http" && parsed.Scheme != "https" {
		return location{}, fmt.Errorf("cannot read %s:// URLs; use https, http or a path", parsed.Scheme)
	}
	return location{url: parsed}, nil
}

func (l location) join(name string) location {
	if l.url == nil {
		return location{path: filepath.Join(l.path, filepath.FromSlash(name))}
	}
	return location{url: l.url.JoinPath(name)}
}

// String leaves out the parts of a URL that can hold a secret.
func (l location) String() string {
	if l.url == nil {
		return filepath.ToSlash(l.path)
	}
	return (&url.URL{Scheme: l.url.Scheme, Host: l.url.Host, Path: l.url.Path}).String()
}

// read returns the content at a location. If there is none, the error is [fs.ErrNotExist].
func (im *Importer) read(ctx context.Context, l location) ([]byte, error) {
	if l.url == nil {
		return os.ReadFile(l.path)
	}
	content, err := im.download(ctx, l.url)
	if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w", l, im.explain(err))
	}
	return content, nil
}

func (im *Importer) download(ctx context.Context, from *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := im.client().Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, notFound(response.Status)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("the server answered %s; for a chart, log in with `helm repo add`", response.Status)
	default:
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(content) > maxDownload {
		return nil, tooLarge(maxDownload)
	}
	return content, err
}

// notFound is [fs.ErrNotExist] in a server's words.
type notFound string

func (e notFound) Error() string      { return "the server answered " + string(e) }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

func tooLarge(limit int) error { return fmt.Errorf("it is larger than %d MB", limit>>20) }
