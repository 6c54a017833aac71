package ferrule

/** Runs [program] on the recorder, as a preview. */
fun inspect(config: Map<String, String> = emptyMap(), program: Program): Inspection =
    Inspection(config).also { it.run().use { run -> run.execute(program) } }

/** Runs [program] on the simulator and returns the plan. The stack stays as it was. */
fun TestStack.plan(config: Map<String, String> = emptyMap(), program: Program): Plan =
    begin(config).use {
        it.run().use { run -> run.execute(program) }
        it.plan()
    }

/** Runs [program] on the simulator, keeps the new state and returns the plan. Throws if the deployment would fail. */
fun TestStack.up(config: Map<String, String> = emptyMap(), program: Program): Plan =
    begin(config).use {
        it.run().use { run -> run.execute(program) }
        it.up()
    }

/** Throws [AssertionError], with the whole plan, unless [assertion] (such as `replaced`) holds for [names]. */
fun Plan.assert(assertion: String, vararg names: String) {
    try {
        check(assertion, names.asList())
    } catch (failure: FerruleException.Assertion) {
        throw AssertionError(failure.message)
    }
}
