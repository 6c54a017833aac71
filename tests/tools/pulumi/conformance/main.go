// Serves Pulumi's conformance suite, and the code generators for the language named as the argument.
//
// It prints the two addresses on one line, and ends when its input is closed. The rest of the language host
// is in tests/conformance.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/runner"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/tests"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

const tool = "ferrule-conformance"

type generators struct {
	rpc.UnimplementedLanguageRuntimeServer
	python bool
}

func (g generators) GeneratePackage(
	_ context.Context, request *rpc.GeneratePackageRequest,
) (*rpc.GeneratePackageResponse, error) {
	loader, err := schema.NewLoaderClient(request.LoaderTarget)
	if err != nil {
		return nil, err
	}
	defer loader.Close()

	var spec schema.PackageSpec
	if err := json.Unmarshal([]byte(request.Schema), &spec); err != nil {
		return nil, err
	}
	bound, problems, err := schema.BindSpec(spec, loader, schema.ValidationOptions{AllowDanglingReferences: true})
	if err != nil {
		return nil, err
	}
	if problems.HasErrors() {
		return nil, problems
	}

	var files map[string][]byte
	if g.python {
		files, err = python.GeneratePackage(tool, bound, request.ExtraFiles, loader)
	} else {
		files, err = nodejs.GeneratePackage(
			tool, bound, request.ExtraFiles, request.LocalDependencies, request.Local, loader)
	}
	if err != nil {
		return nil, err
	}
	return &rpc.GeneratePackageResponse{}, write(request.Directory, files)
}

func (g generators) GenerateProject(
	_ context.Context, request *rpc.GenerateProjectRequest,
) (*rpc.GenerateProjectResponse, error) {
	loader, err := schema.NewLoaderClient(request.LoaderTarget)
	if err != nil {
		return nil, err
	}
	defer loader.Close()

	var project workspace.Project
	if err := json.Unmarshal([]byte(request.Project), &project); err != nil {
		return nil, err
	}
	// The stock hosts of both languages ask for the output forms of functions.
	program, problems, err := pcl.BindDirectory(
		request.SourceDirectory, schema.NewCachedLoader(loader), pcl.PreferOutputVersionedInvokes)
	if err != nil {
		return nil, err
	}
	if problems.HasErrors() {
		return nil, problems
	}

	if g.python {
		err = python.GenerateProject(request.TargetDirectory, project, program, request.LocalDependencies, "", "")
	} else {
		err = nodejs.GenerateProject(request.TargetDirectory, project, program, request.LocalDependencies, false, "")
	}
	return &rpc.GenerateProjectResponse{}, err
}

func write(folder string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// offline stands in for the network. The suite's remote assets are published copies of its own files, and it
// checks their hashes.
type offline struct{}

func (offline) RoundTrip(request *http.Request) (*http.Response, error) {
	_, name, found := strings.Cut(request.URL.Path, "/testdata/")
	if !found {
		return nil, fmt.Errorf("%s is not a file of the suite, and nothing is fetched", request.URL)
	}
	local := request.Clone(request.Context())
	local.URL.Path = "/testdata/" + name
	return http.NewFileTransportFS(tests.LanguageTestdata).RoundTrip(local)
}

func main() {
	if len(os.Args) != 2 || (os.Args[1] != "python" && os.Args[1] != "nodejs") {
		log.Fatal("usage: conformance python|nodejs")
	}
	http.DefaultClient.Transport = offline{}
	suite, err := runner.Start(context.Background(), tests.LanguageTestdata, tests.LanguageTests)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	rpc.RegisterLanguageRuntimeServer(server, generators{python: os.Args[1] == "python"})
	go func() { log.Fatal(server.Serve(listener)) }()

	fmt.Println(suite.Address(), listener.Addr())
	// The engine prints headings, and nothing reads on.
	os.Stdout = os.Stderr
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		log.Fatal(err)
	}
}
