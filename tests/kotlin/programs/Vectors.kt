package programs

import com.google.gson.Gson
import ferrule.*
import java.io.File

@Suppress("UNCHECKED_CAST")
private class Fields(json: Any?, val made: Map<String, Resource>) {
    val map = json as Map<String, Any?>

    operator fun <T> get(name: String) = map[name] as T
    fun texts(name: String): List<String> = get<List<String>?>(name).orEmpty()
    fun <T> each(name: String, convert: (Any?) -> T) = get<List<Any?>?>(name).orEmpty().map(convert)
    fun resource(reference: Any?) = reference?.let { made.getValue(Fields(it, made)["\$resource"]) }
    fun resources(name: String) = each(name) { resource(it)!! }

    fun alias() = Alias.Parts(
        name = get("name"),
        type = get("type"),
        parent = resource(map["parent"]),
        noParent = "parent" in map,
    )

    fun options() = ResourceOptions(
        ignoreChanges = texts("ignoreChanges"),
        replaceOnChanges = texts("replaceOnChanges"),
        deleteBeforeReplace = get("deleteBeforeReplace"),
        descendants = each("descendants") {
            with(Fields(it, made)) {
                val (ignored, watched) = texts("ignoreChanges") to texts("replaceOnChanges")
                DescendantOptions(get("type"), ignored, watched, get("deleteBeforeReplace"))
            }
        },
        parent = resource(map["parent"]),
        dependsOn = resources("dependsOn"),
        protect = get("protect"),
        retainOnDelete = get("retainOnDelete"),
        deletedWith = resource(map["deletedWith"]),
        replaceWith = resources("replaceWith"),
        replacementTrigger = map["replacementTrigger"]?.let(::valueOf),
        provider = resource(map["provider"]),
        providers = resources("providers"),
        aliases = each("aliases") { if (it is String) Alias.Urn(it) else Fields(it, made).alias() },
        import = get("import"),
        customTimeouts = get<Map<String, String>?>("customTimeouts")?.let {
            CustomTimeouts(it["create"], it["update"], it["delete"], it["read"])
        },
        additionalSecretOutputs = texts("additionalSecretOutputs"),
        hideDiffs = texts("hideDiffs"),
        version = get("version"),
        pluginDownloadUrl = get("pluginDownloadURL"),
        envVarMappings = get("envVarMappings"),
    )
}

fun Deployment.vectors() {
    val made = HashMap<String, Resource>()
    for (json in Gson().fromJson(File(System.getenv("VECTORS")).readText(), List::class.java)) {
        val vector = Fields(json, made)
        val options = Fields(vector["options"], made).options()
        made[vector["name"]] =
            if (vector["custom"]) resource(vector["type"], vector["name"], options = options)
            else component(vector["type"], vector["name"], options = options)
    }
}
