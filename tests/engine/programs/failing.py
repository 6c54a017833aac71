import os
import sys

from pulumi import CustomResource, ResourceOptions

mode = os.environ.get("MODE")


def thing(name, props, opts=None):
    return CustomResource("lab:index:Thing", name, props, opts)


def after_first(first_id):
    if mode == "apply":
        raise ValueError("thrown in apply")
    if mode == "exit":
        sys.exit(0)
    thing("late", {"first": first_id})


first = thing("first", {"size": 1})
first.id.apply(after_first)
if mode == "throw":
    raise ValueError("thrown at the top")
reader = thing("reader", {"first": first.id})
thing("indirect", {"reader": reader.id.apply(str.upper)})
thing("ordered", {}, ResourceOptions(depends_on=[first]))
other = thing("other", {})
thing("other-reader", {"other": other.id})
