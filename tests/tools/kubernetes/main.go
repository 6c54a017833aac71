// The real Kubernetes provider as a plugin. Its own main package can't be built from the Go module,
// which leaves out the generated schema that it embeds. Deployments don't read that schema.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	provider.Serve("kubernetes", version.Version, []byte("{}"), nil)
}
