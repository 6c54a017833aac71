"""Transforms for the whole stack, and for invokes."""

import pulumi
from lab import Thing


def tag(args):
    args.props["seen"] = sorted(args.props)
    return pulumi.ResourceTransformResult(args.props, args.opts)


def widen(args):
    return pulumi.InvokeTransformResult({**args.args, "token": args.token}, args.opts)


Thing("before", n=1)
pulumi.runtime.register_resource_transform(tag)
pulumi.runtime.register_invoke_transform(widen)
Thing("after", n=1)
pulumi.export("result", pulumi.runtime.invoke("lab:index:echo", {"n": 1}).value)
