// The real AWS provider for Terraform as a Pulumi plugin, through the real bridge.
//
// Two files stand beside the program: terraform-provider-aws, and types.json, which gives the
// published Pulumi token of each Terraform resource that is to be served.
//
// The module's name is under the bridge's, since Go lets only such code use the bridge's loader.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-terraform-bridge/v3/dynamic/internal/shim/run"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	bridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
)

// The version of the package whose tokens are served. Set by the linker.
var version string

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, folder := context.Background(), filepath.Dir(os.Args[0])

	var resources map[string]*info.Resource
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "types.json"))), &resources))

	terraform := must(run.LocalProvider(ctx, filepath.Join(folder, "terraform-provider-aws")))
	defer terraform.Close()

	provider := info.Provider{
		Name:         "aws",
		Version:      version,
		P:            proto.New(ctx, terraform),
		Resources:    resources,
		MetadataInfo: info.NewProviderMetadata(nil),
		// As the published provider does, it reports each changed path.
		EnableAccuratePFBridgePreview: true,
	}
	provider.SetAutonaming(255, "-")
	bridge.Main(ctx, "aws", provider, bridge.ProviderMetadata{PackageSchema: []byte("{}")})
}
