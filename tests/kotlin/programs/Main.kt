package programs

import ferrule.*
import kotlin.concurrent.thread
import kotlin.system.exitProcess
import testRenamingDeletesFirst

private const val THING = "lab:index:Thing"

private fun nested(depth: Int): Any = (1..depth).fold<Int, Any>("leaf") { inner, _ -> mapOf("k" to inner) }

private fun Deployment.buckets() {
    val inputs = mapOf("bucket" to "logs-${config("suffix")}", "token" to secret("hunter2"))
    val logs = resource("lab:index:Bucket", "logs", inputs, ResourceOptions(deleteBeforeReplace = true))
    resource("lab:index:Bucket", "tagged", mapOf("bucket" to "tagged", "tags" to mapOf("Logs" to logs.id)))
    resource("lab:index:Policy", "policy", mapOf("bucket" to logs.id))
    export("where", logs.id.zip(logs["bucket"]) { id, name -> "$name/$id" })
    export("token", logs["token"].map { "$it!" })
}

private val PROGRAMS = mapOf<String, Program>(
    "vectors" to { vectors() },
    "buckets" to { buckets() },
    "values" to {
        val first = resource(THING, "first", mapOf("size" to 2, "key" to secret("hunter2")))
        val inputs = mapOf(
            "plain" to listOf(true, 1L, 0.5f, "é😀", null, arrayOf("a")),
            "doubled" to first["size"].map { (it as Double) * 2 },
            "hidden" to mapOf("key" to first["key"]),
            "id" to first.id,
        )
        val options = ResourceOptions(ignoreChanges = listOf("plain"), protect = true, retainOnDelete = true)
        resource(THING, "second", inputs, options + ResourceOptions(listOf("id"), protect = false))
        println(inspect { resource(THING, "deep", mapOf("deep" to nested(319))) }.requests())
    },
    "config" to {
        val inputs = mapOf("plain" to config("pw"), "url" to "db://${config("pw")}@x", "wrapped" to secret(config("pw")))
        resource(THING, "db", inputs + ("user" to config("user")))
        export("pw", config("pw"))
    },
    "warns" to {
        val inputs = mapOf("spec" to mapOf("replicas" to 1), "serial" to Long.MAX_VALUE)
        resource(THING, "typo", inputs, ResourceOptions(ignoreChanges = listOf("spec.replcias")))
    },
    "throws" to { error("boom") },
    "throws-in-map" to { resource(THING, "a").id.map { error("boom") } },
    "exits" to { resource(THING, "a").id.map { exitProcess(0) } },
    "thread" to { thread { resource(THING, "a") }.join() },
    "late-export" to { resource(THING, "a").id.map { export("id", it) } },
    "unsupported" to { resource(THING, "a", mapOf("spec" to listOf(java.util.Date()))) },
    "cycle" to { resource(THING, "a", mapOf("spec" to ArrayList<Any>().apply { add(this); add(this) })) },
    "foreign" to {
        val options = ResourceOptions(parent = resource(THING, "a"))
        inspect { resource(THING, "b", options = options) }
    },
    "refused" to { resource(THING, "b", mapOf("from" to resource(THING, "refused").id)) },
)

private fun planner() {
    val rule = """{"forceNew": ["bucket"]}"""
    val stack = TestStack("""{"rules": {"lab:index:Bucket": $rule, "lab:index:Policy": $rule}}""")
    stack.up(mapOf("suffix" to "a")) { buckets() }
    stack.plan(mapOf("suffix" to "a")) { buckets() }.assert("no_changes")
    val plan = stack.plan(mapOf("suffix" to "b")) { buckets() }
    plan.assert("deleted_before", "policy", "logs")
    for (name in listOf("logs", "tagged", "policy")) println("$name: ${plan.ops(name).joinToString(" ")}")
    println(runCatching { plan.assert("not_replaced", "logs") }.exceptionOrNull())
}

fun main(args: Array<String>) = when (val name = args[0]) {
    "planner" -> planner()
    "manual" -> testRenamingDeletesFirst()
    else -> deploy(PROGRAMS.getValue(name))
}
