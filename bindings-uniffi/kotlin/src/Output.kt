package ferrule

/** A value that is set once. Whoever sets it runs those that wait, so their exceptions end the run. */
internal class Cell<T> {
    private var content: Result<T>? = null
    private val waiting = ArrayDeque<(T) -> Unit>()

    fun set(value: T) {
        content = Result.success(value)
        while (waiting.isNotEmpty()) waiting.removeFirst()(value)
    }

    fun then(action: (T) -> Unit) {
        val present = content
        if (present == null) waiting += action else action(present.getOrThrow())
    }

    fun <R> map(transform: (T) -> R): Cell<R> = Cell<R>().also { result -> then { result.set(transform(it)) } }

    fun <R> flatMap(transform: (T) -> Cell<R>): Cell<R> =
        Cell<R>().also { result -> then { transform(it).then(result::set) } }

    companion object {
        fun <T> of(value: T): Cell<T> = Cell<T>().apply { set(value) }

        fun <T> all(cells: List<Cell<T>>): Cell<List<T>> {
            val result = if (cells.isEmpty()) of(emptyList()) else Cell<List<T>>()
            var missing = cells.size
            for (cell in cells) cell.then { if (--missing == 0) result.set(cells.map { it.content!!.getOrThrow() }) }
            return result
        }
    }
}

/** What an output settles to. [value] is [Value.Unknown] while it isn't known. */
internal class Content(val value: Any?, val secret: Boolean, val dependencies: List<Resource>)

/** A value that comes from resources. It may be secret, and in a preview it may be unknown. */
class Output<out T> internal constructor(internal val cell: Cell<Content>) {
    /** Derives an output, with the same dependencies and secrecy. [transform] isn't called for an unknown value. */
    @Suppress("UNCHECKED_CAST")
    fun <R> map(transform: (T) -> R): Output<R> = Output(
        cell.map {
            if (it.value == Value.Unknown) it else Content(transform(it.value as T), it.secret, it.dependencies)
        },
    )

    /** Derives an output from two. It is secret or unknown if either is. */
    @Suppress("UNCHECKED_CAST")
    fun <U, R> zip(other: Output<U>, transform: (T, U) -> R): Output<R> = Output(
        Cell.all(listOf(cell, other.cell)).map { (a, b) ->
            val unknown = a.value == Value.Unknown || b.value == Value.Unknown
            val value = if (unknown) Value.Unknown else transform(a.value as T, b.value as U)
            Content(value, a.secret || b.secret, a.dependencies + b.dependencies)
        },
    )

    override fun toString() = "Output"
}

/** An output that the engine encrypts in the state and hides in what it prints. */
fun <T> secret(value: T): Output<T> = Output(Cell.of(Content(value, true, emptyList())))
