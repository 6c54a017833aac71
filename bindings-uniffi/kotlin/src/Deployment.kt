package ferrule

import java.util.concurrent.CompletableFuture
import kotlin.system.exitProcess

/** A program: a function that makes resources. */
typealias Program = Deployment.() -> Unit

/** The exit status that tells a language host that the failure has been reported. */
private const val ALREADY_REPORTED = 32

private const val STACK_BYTES = 64L shl 20

/** Runs [program] for the Pulumi engine that started this process. If it fails, so does the process. */
fun deploy(program: Program) {
    val run = Run.fromEnvironment()
    // The engine deletes whatever a successful run didn't register, so no early exit may look like a success.
    val guard = Thread {
        run.log(Severity.ERROR, "the program exited before its resources were registered")
        Runtime.getRuntime().halt(ALREADY_REPORTED)
    }
    Runtime.getRuntime().addShutdownHook(guard)
    val failure = runCatching { run.execute(program) }.exceptionOrNull()
    Runtime.getRuntime().removeShutdownHook(guard)
    if (failure != null) {
        val text = if (failure is FerruleException) failure.message.orEmpty() else failure.stackTraceToString()
        run.log(Severity.ERROR, text)
        exitProcess(ALREADY_REPORTED)
    }
}

/** Runs [program] to its end, on a thread whose stack has room for the deepest value that is allowed. */
internal fun Run.execute(program: Program) {
    val outcome = CompletableFuture<Result<Unit>>()
    val task = Runnable { outcome.complete(runCatching { Deployment(this).execute(program) }) }
    Thread(null, task, "ferrule", STACK_BYTES).start()
    outcome.join().getOrThrow()
}

/** What a program can do. Use it, and its outputs, only on the thread that runs the program. */
class Deployment internal constructor(private val run: Run) {
    private val thread = Thread.currentThread()
    private val registered = HashMap<UInt, Cell<Unit>>()
    private val due = ArrayDeque<UInt>()
    private val exports = LinkedHashMap<String, Any?>()
    private var exported = false

    @Volatile
    private var misuse: IllegalStateException? = null

    /** The project's name. */
    val project: String = run.project()

    /** The stack's name. */
    val stack: String = run.stack()

    /** Whether this is a preview. */
    val isDryRun: Boolean = run.dryRun()

    /**
     * A configuration value. A key without a namespace belongs to the project. Text that holds a secret value is sent as
     * a secret. To parse or encode one, wrap it in [secret] first, and use [Output.map].
     */
    fun config(key: String): String? = run.config(key)

    /** Makes a resource that a provider manages. [inputs] are in wire spelling, and may hold outputs at any depth. */
    fun resource(
        type: String,
        name: String,
        inputs: Map<String, Any?> = emptyMap(),
        options: ResourceOptions = ResourceOptions(),
    ): Resource = make(ResourceKind.CUSTOM, type, name, inputs, options)

    /** Makes a component, to be the `parent` of other resources. With [remote], a plugin makes its children. */
    fun component(
        type: String,
        name: String,
        inputs: Map<String, Any?> = emptyMap(),
        options: ResourceOptions = ResourceOptions(),
        remote: Boolean = false,
    ): Resource = make(if (remote) ResourceKind.REMOTE else ResourceKind.COMPONENT, type, name, inputs, options)

    /** Gives lifecycle options to every resource of some types in the stack. Call it before making them. */
    fun lifecycle(rule: DescendantOptions) {
        checkThread()
        run.addRule(rule, caller())
    }

    /** Sends a component's outputs. */
    fun Resource.registerOutputs(outputs: Map<String, Any?>) {
        checkThread()
        Walk().fields(outputs).then { run.registerOutputs(this, it) }
    }

    /** Adds a stack output. */
    fun export(name: String, value: Any?) {
        checkThread()
        check(!exported) { "export(\"$name\") came after the program had returned; export an Output instead" }
        exports[name] = value
    }

    /** Writes to the engine's log. */
    fun log(text: String, severity: Severity = Severity.INFO) = run.log(severity, text)

    /** The resource's URN. */
    val Resource.urn: Output<String> get() = read { run.urn(this) }

    /** The id that its provider gave the resource. */
    val Resource.id: Output<String> get() = read { run.id(this) }

    /** One output of the resource, by its wire name. Numbers arrive as [Double]. */
    operator fun Resource.get(name: String): Output<Any?> = read { run.output(this, name) }

    private fun <T> Resource.read(settled: () -> Settled): Output<T> {
        checkThread()
        // Even an answer that is there waits its turn, so that the engine's speed never decides the program's order.
        if (run.watch(this)) due += number()
        return Output(registered.getOrPut(number()) { Cell() }.map { settled().toContent() })
    }

    private fun make(
        kind: ResourceKind,
        type: String,
        name: String,
        inputs: Map<String, Any?>,
        options: ResourceOptions,
    ): Resource {
        checkThread()
        val resource = run.declare(kind, type, name, options, caller())
        try {
            Walk().fields(inputs).then { run.register(resource, it, options) }
        } catch (error: TooLarge) {
            run.fail(resource, error.message.orEmpty())
        }
        return resource
    }

    private fun caller(): Position? {
        val frame = Throwable().stackTrace.firstOrNull { it.className != javaClass.name }
        return frame?.fileName?.let { Position(it, frame.lineNumber.toUInt()) }
    }

    private fun checkThread() {
        if (Thread.currentThread() === thread) return
        throw IllegalStateException("a deployment was used on a thread other than its program's").also { misuse = it }
    }

    internal fun execute(program: Program) {
        program()
        exported = true
        run.root().registerOutputs(exports)
        while (due.isNotEmpty() || due.addAll(run.nextSettled())) registered.remove(due.removeFirst())?.set(Unit)
        misuse?.let { throw it }
        run.finish()
    }
}
