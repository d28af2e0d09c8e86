package importer

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/crd-ls/crd-ls/internal/pin"
)

const (
	chartLayerType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// maxUnpacked bounds a layer of a package. The largest providers have about 100 MB of CRDs.
	maxUnpacked = 512 << 20
)

// referencePattern matches a tag or a digest, and no range.
var referencePattern = regexp.MustCompile(`^(\w[\w.+-]*|sha256:[0-9a-f]+)$`)

// fromRegistry gets a chart's archive, or a package's package.yaml.
func (im *Importer) fromRegistry(ctx context.Context, p pin.Pin, locked pin.Entry) (got download, err error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(p.Public().Source, "oci://"))
	if err != nil {
		return got, err
	}
	repository.PlainHTTP = isLoopback(p.Host())
	repository.Client = &auth.Client{Client: im.client(), Cache: auth.NewCache(), Credential: registryLogin}
	r := registry{repository}
	var m manifest
	if locked.Digest != "" {
		got.version = cmp.Or(locked.Resolved, p.Version)
		m, err = r.manifest(ctx, locked.Digest)
	} else {
		got.version, m, err = r.resolve(ctx, p)
	}
	if got.digest = m.digest; err == nil && p.Kind == pin.Chart {
		got.content, err = r.chart(ctx, m)
	} else if err == nil {
		got.content, err = r.packageFile(ctx, m)
	}
	return got, explainRegistry(err)
}

// isLoopback says where a registry is spoken to without TLS, as Docker does.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name) // a name is no address
	return name == "localhost" || address.IsLoopback()
}

func explainRegistry(err error) error {
	answer, isAnswer := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound), isAnswer && (answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden):
		return errors.New("the registry refuses it; check the name, and log in with `helm registry login` or `docker login`")
	case errors.Is(err, errdef.ErrNotFound), isAnswer && answer.StatusCode == http.StatusNotFound:
		return errors.New("the registry has no such name or version")
	case isAnswer: // its own words have the URL, which may be a signed one
		return fmt.Errorf("the registry answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	case errors.Is(err, content.ErrMismatchedDigest), errors.Is(err, content.ErrTrailingData):
		return errors.New("what the registry sent does not have the digest that it gave")
	}
	return err
}

type registry struct{ *remote.Repository }

// A manifest is that of an image, or an index of those.
type manifest struct {
	digest            string
	Layers, Manifests []ocispec.Descriptor
}

// resolve tries the version as a tag, in which Helm writes _ for +, and then as a range.
func (r registry) resolve(ctx context.Context, p pin.Pin) (version string, m manifest, err error) {
	if version = p.Version; version == "" && p.Kind == pin.Package {
		version = "latest"
	}
	if referencePattern.MatchString(version) {
		if m, err = r.manifest(ctx, strings.ReplaceAll(version, "+", "_")); !errors.Is(err, errdef.ErrNotFound) {
			return version, m, err
		}
	}
	filter, err := regexp.Compile(p.Filter)
	if err != nil {
		return version, m, fmt.Errorf("its filter is no regular expression: %w", err)
	}
	var versions []string
	err = r.Tags(ctx, "", func(tags []string) error {
		for _, tag := range tags {
			if filter.MatchString(tag) {
				versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
			}
		}
		return nil
	})
	if err == nil {
		version, err = pickVersion(version, versions)
	}
	if err == nil {
		m, err = r.manifest(ctx, strings.ReplaceAll(version, "+", "_"))
	}
	return version, m, err
}

func (r registry) manifest(ctx context.Context, reference string) (m manifest, err error) {
	descriptor, body, err := r.FetchReference(ctx, reference)
	if err != nil {
		return m, err
	}
	defer func() { _ = body.Close() }() // nothing was written
	text, err := readVerified(body, descriptor)
	if m.digest = descriptor.Digest.String(); err == nil && json.Unmarshal(text, &m) != nil {
		err = errors.New("the registry sent no manifest")
	}
	return m, err
}

func (r registry) layer(ctx context.Context, descriptor ocispec.Descriptor) ([]byte, error) {
	if err := descriptor.Digest.Validate(); err != nil {
		return nil, err
	}
	body, err := r.Blobs().Fetch(ctx, descriptor)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // nothing was written
	return readVerified(body, descriptor)
}

func readVerified(body io.Reader, descriptor ocispec.Descriptor) ([]byte, error) {
	if descriptor.Size > maxDownload {
		return nil, tooLarge(maxDownload)
	}
	verifier := content.NewVerifyReader(body, descriptor)
	text, err := io.ReadAll(verifier)
	if err != nil {
		return nil, err
	}
	return text, verifier.Verify()
}

func (r registry) chart(ctx context.Context, m manifest) ([]byte, error) {
	i := slices.IndexFunc(m.Layers, func(layer ocispec.Descriptor) bool { return layer.MediaType == chartLayerType })
	if i < 0 && len(m.Layers) != 1 {
		return nil, errors.New("it is no chart")
	}
	return r.layer(ctx, m.Layers[max(i, 0)])
}

// packageFile looks in the layer that is marked as the package's, and without one in all, the topmost first.
func (r registry) packageFile(ctx context.Context, m manifest) (_ []byte, err error) {
	if len(m.Manifests) > 0 { // all platforms have the same CRDs
		i := slices.IndexFunc(m.Manifests, func(d ocispec.Descriptor) bool { return d.Platform != nil && d.Platform.OS == "linux" })
		if m, err = r.manifest(ctx, m.Manifests[max(i, 0)].Digest.String()); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(m.Layers, func(d ocispec.Descriptor) bool { return d.Annotations["io.crossplane.xpkg"] == "base" }); i >= 0 {
		m.Layers = m.Layers[i : i+1]
	}
	for _, descriptor := range slices.Backward(m.Layers) {
		layer, err := r.layer(ctx, descriptor)
		if err != nil {
			return nil, err
		}
		if found, err := fileInLayer(layer, descriptor.MediaType, "package.yaml"); found != nil || err != nil {
			return found, err
		}
	}
	return nil, errors.New("it is no Crossplane package, as it has no package.yaml")
}

// fileInLayer returns nil if the layer has no such file.
func fileInLayer(layer []byte, mediaType, name string) (_ []byte, err error) {
	var unpacked io.Reader = bytes.NewReader(layer)
	if strings.HasSuffix(mediaType, "gzip") {
		if unpacked, err = gzip.NewReader(unpacked); err != nil {
			return nil, err
		}
	}
	for archive := tar.NewReader(io.LimitReader(unpacked, maxUnpacked)); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("a layer is damaged, or larger than %d MB: %w", maxUnpacked>>20, err)
		case path.Clean("/"+header.Name) != "/"+name:
		case header.Size > maxUnpacked:
			return nil, fmt.Errorf("its %s is larger than %d MB", name, maxUnpacked>>20)
		default:
			return io.ReadAll(archive)
		}
	}
}
