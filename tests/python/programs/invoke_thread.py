"""A blocking invoke, configuration and logging from another thread."""

import contextvars
import threading

import pulumi

results = []


def work():
    pulumi.log.info("from a thread")
    results.append(pulumi.runtime.invoke("lab:index:echo", {"stack": pulumi.get_stack()}).value)


thread = threading.Thread(target=contextvars.copy_context().run, args=(work,))
thread.start()
thread.join()
pulumi.export("results", results)
