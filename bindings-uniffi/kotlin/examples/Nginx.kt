package examples

import ferrule.*

/** A change to `replicas` replaces the deployment. Any other change updates it. */
fun Deployment.nginx() {
    val labels = mapOf("app" to "nginx")
    val container = mapOf("name" to "nginx", "image" to (config("image") ?: "nginx:1.27"))
    val pod = mapOf("containers" to listOf(container))
    val spec = mapOf(
        "replicas" to (config("replicas")?.toInt() ?: 1),
        "selector" to mapOf("matchLabels" to labels),
        "template" to mapOf("metadata" to mapOf("labels" to labels), "spec" to pod),
    )
    val deployment = resource(
        "kubernetes:apps/v1:Deployment",
        "nginx",
        mapOf("apiVersion" to "apps/v1", "kind" to "Deployment", "spec" to spec),
        ResourceOptions(replaceOnChanges = listOf(".spec.replicas")),
    )
    export("id", deployment.id)
}

fun main(args: Array<String>) {
    if ("inspect" in args) print(inspect { nginx() }.requests()) else deploy { nginx() }
}
