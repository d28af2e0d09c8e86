// Package apiservertest runs a real kube-apiserver and etcd for a test, on loopback only.
package apiservertest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
)

// A Server is a running API server, used as its administrator.
type Server struct {
	// Kubeconfig is a file whose current context, "local", leads to the server.
	Kubeconfig string

	url, token string
	client     *http.Client
}

// Start runs a server until the test ends. It skips the test if kube-apiserver
// or etcd is not on PATH.
func Start(t testing.TB) *Server {
	t.Helper()
	for _, program := range []string{"kube-apiserver", "etcd"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("skipped: this test needs kube-apiserver and etcd on PATH, and %s is not", program)
		}
	}
	dir, ports := t.TempDir(), freePorts(t, 3)
	write := func(name string, content []byte) string {
		file := filepath.Join(dir, name)
		check(t, os.WriteFile(file, content, 0o600))
		return file
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	s := &Server{
		url:    "https://127.0.0.1:" + ports[0],
		token:  rand.Text(),
		client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
	}
	certificateFile, signingKey := write("server.crt", certificate), write("accounts.key", newKey(t))
	s.Kubeconfig = write("kubeconfig", fmt.Appendf(nil, kubeconfig, s.url, certificateFile, s.token))

	etcd, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	run(t, dir, "etcd", "--data-dir", filepath.Join(dir, "data"), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	exited := run(t, dir, "kube-apiserver", "--etcd-servers", etcd,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", ports[0],
		"--tls-cert-file", certificateFile, "--tls-private-key-file", write("server.key", key),
		"--token-auth-file", write("tokens.csv", []byte(s.token+",admin,admin,system:masters\n")),
		"--authorization-mode", "RBAC", "--allow-privileged", "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/16,fd00::/112", "--service-node-port-range", "1-65535",
		// These plugins look up other objects, which no controller makes here.
		"--disable-admission-plugins", "ServiceAccount,NamespaceLifecycle,Priority,RuntimeClass,PersistentVolumeClaimResize",
		"--service-account-issuer", "https://127.0.0.1",
		"--service-account-key-file", signingKey, "--service-account-signing-key-file", signingKey)

	if !s.await("/readyz", exited) || !s.await("/api/v1/namespaces/default", exited) {
		log, _ := os.ReadFile(filepath.Join(dir, "kube-apiserver.log"))
		t.Fatalf("kube-apiserver did not become ready; its log ends:\n%s", log[max(0, len(log)-2000):])
	}
	return s
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: local
contexts: [{name: local, context: {cluster: local, user: admin}}]
clusters: [{name: local, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: admin, user: {token: %q}}]
`

// A Response is the server's answer to a request.
type Response struct {
	Status   int
	Body     []byte
	Warnings []string
}

// OK reports whether the request succeeded.
func (r Response) OK() bool { return r.Status/100 == 2 }

// Do sends a request to a path such as /api/v1/pods, with body as JSON unless it is nil.
func (s *Server) Do(method, path string, body any) (Response, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return Response{}, err
		}
	}
	request, err := http.NewRequest(method, s.url+path, &content)
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, answer, response.Header.Values("Warning")}, err
}

// Install creates a CustomResourceDefinition and waits until its first version is served.
func (s *Server) Install(t testing.TB, crd any) {
	t.Helper()
	response, err := s.Do(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd)
	check(t, err)
	if !response.OK() {
		t.Fatalf("the server refused a CRD: %s", response.Body)
	}
	s.AwaitKind(t, crd)
}

// AwaitKind waits until the first version of a CustomResourceDefinition is served.
func (s *Server) AwaitKind(t testing.TB, crd any) {
	t.Helper()
	encoded, err := json.Marshal(crd)
	check(t, err)
	var created struct {
		Spec struct {
			Group    string
			Names    struct{ Plural string }
			Versions []struct{ Name string }
		}
	}
	check(t, json.Unmarshal(encoded, &created))
	version := strings.Join([]string{"/apis", created.Spec.Group, created.Spec.Versions[0].Name}, "/")
	if !s.await(version, nil) || !s.await(version+"/"+created.Spec.Names.Plural, nil) {
		t.Fatalf("%s was never served", created.Spec.Names.Plural)
	}
}

// Until polls until the server's caches make a condition true, and reports whether they did.
func (*Server) Until(holds func() bool) bool { return poll(holds, nil) }

// await polls a path until it can be read.
func (s *Server) await(path string, stop <-chan struct{}) bool {
	return poll(func() bool {
		response, err := s.Do(http.MethodGet, path, nil)
		return err == nil && response.OK()
	}, stop)
}

// poll gives up when stop is closed, or after minutes.
func poll(holds func() bool, stop <-chan struct{}) bool {
	deadline, tick := time.After(3*time.Minute), time.Tick(200*time.Millisecond)
	for {
		if holds() {
			return true
		}
		select {
		case <-tick:
		case <-stop:
			return false
		case <-deadline:
			return false
		}
	}
}

// run starts a program that is killed when the test ends. The channel closes when it exits.
func run(t testing.TB, dir, program string, args ...string) <-chan struct{} {
	log, err := os.Create(filepath.Join(dir, program+".log"))
	check(t, err)
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdout, command.Stderr = log, log
	check(t, command.Start())
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // it ends by being killed
		_ = log.Close()
		close(exited)
	}()
	t.Cleanup(func() { <-exited })
	return exited
}

func freePorts(t testing.TB, count int) []string {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		// Held until all are chosen, so that they differ.
		defer func() { check(t, listener.Close()) }()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func newKey(t testing.TB) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	encoded, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
