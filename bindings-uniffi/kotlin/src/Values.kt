package ferrule

private val LIMITS = limits()

/** A value is past the core's limits. */
internal class TooLarge(message: String) : IllegalArgumentException(message)

/** One walk over the values of one request. Containers are copied at once, and outputs when they settle. */
internal class Walk {
    private var values = 0u

    fun fields(fields: Map<*, *>, depth: UInt = 0u): Cell<Map<String, Value>> {
        val names = fields.keys.map { it as String }
        return Cell.all(fields.values.map { value(it, depth + 1u) }).map { names.zip(it).toMap() }
    }

    fun value(value: Any?, depth: UInt): Cell<Value> {
        if (depth > LIMITS.depth) throw TooLarge("a value contains itself, or nests deeper than ${LIMITS.depth} levels")
        if (++values > LIMITS.values) throw TooLarge("the request exceeds ${LIMITS.values} values")
        return when (value) {
            is Output<*> -> value.cell.flatMap { content ->
                value(content.value, depth + 1u).map { Value.Output(Settled(it, content.secret, content.dependencies)) }
            }
            is Map<*, *> ->
                if (value.keys.all { it is String }) fields(value, depth).map(Value::Fields)
                else Cell.of(Value.Unsupported("a map with keys that aren't strings"))
            is List<*> -> Cell.all(value.map { value(it, depth + 1u) }).map(Value::Items)
            is Array<*> -> value(value.asList(), depth)
            else -> Cell.of(scalar(value))
        }
    }

    private fun scalar(value: Any?): Value = when (value) {
        null -> Value.Null
        is Value -> value
        is Boolean -> Value.Flag(value)
        is Byte, is Short, is Int, is Long -> Value.Integer((value as Number).toLong())
        is Float, is Double -> Value.Real((value as Number).toDouble())
        is String -> Value.Text(value)
        is Resource -> Value.Reference(value)
        else -> Value.Unsupported(value.javaClass.name)
    }
}

/** Converts a value for an option that takes any, such as `replacementTrigger`. It can't wait for a resource. */
fun valueOf(value: Any?): Value {
    var converted: Value? = null
    Walk().value(value, 0u).then { converted = it }
    return requireNotNull(converted) { "an option can't take an output that has not settled" }
}

internal fun Settled.toContent() = Content(value.toKotlin(), secret, dependencies)

private fun Value.toKotlin(): Any? = when (this) {
    is Value.Null -> null
    is Value.Flag -> value
    is Value.Real -> value
    is Value.Text -> value
    is Value.Items -> items.map { it.toKotlin() }
    is Value.Fields -> fields.mapValues { it.value.toKotlin() }
    else -> this
}

/** Lays [later] over these options, merging each option in its own way. */
operator fun ResourceOptions.plus(later: ResourceOptions): ResourceOptions = mergeOptions(this, later)
