"""The engine's side of transforms and hooks. Each function appends the program's answers to `record`."""

import grpc

from .rpc import CALLBACKS, Client, Refusal, resource_pb2


def transform(transforms, request, record):
    """The properties and hooks of a registration after its transforms."""
    properties, options = request.object, _options(request)
    for callback in transforms:
        question = resource_pb2.TransformRequest(
            type=request.type,
            name=request.name,
            custom=request.custom,
            parent=request.parent,
            properties=properties,
            options=options,
        )
        answer = _ask(callback, question, resource_pb2.TransformResponse)
        record.append(("transform", f"{request.type}::{request.name}", answer))
        if answer.HasField("properties"):
            properties = answer.properties
        if answer.HasField("options"):
            options = answer.options
    return properties, options.hooks


def transform_invoke(transforms, request, record):
    """The arguments of an invoke after the stack's invoke transforms."""
    arguments = request.args
    options = resource_pb2.TransformInvokeOptions(
        provider=request.provider, version=request.version, plugin_download_url=request.pluginDownloadURL
    )
    for callback in transforms:
        question = resource_pb2.TransformInvokeRequest(token=request.tok, args=arguments, options=options)
        answer = _ask(callback, question, resource_pb2.TransformInvokeResponse)
        record.append(("invoke transform", request.tok, answer))
        if answer.HasField("args"):
            arguments = answer.args
        if answer.HasField("options"):
            options = answer.options
    return arguments


def hook(registration, subject, record):
    question = resource_pb2.ResourceHookRequest(**subject)
    answer = _ask(registration.callback, question, resource_pb2.ResourceHookResponse)
    record.append((f"hook {registration.name}", subject["urn"], answer))
    if answer.error and not registration.ignore_errors:
        raise Refusal(f"the hook {registration.name} failed: {answer.error}")


def error_hook(registration, subject, record):
    """Whether the hook asks for a retry."""
    question = resource_pb2.ErrorHookRequest(
        **subject, failed_operation="create", errors=["injected failure"]
    )
    answer = _ask(registration.callback, question, resource_pb2.ErrorHookResponse)
    record.append((f"error hook {registration.name}", subject["urn"], answer))
    return answer.retry


def _ask(callback, question, answer_type):
    with Client(CALLBACKS, callback.target) as program:
        try:
            reply = program.Invoke(token=callback.token, request=question.SerializeToString())
        except grpc.RpcError as error:
            raise Refusal(f"callback failed: {error.details()}") from error
    return answer_type.FromString(reply.response)


def _options(request):
    def optional(field):
        return getattr(request, field) if request.HasField(field) else None

    return resource_pb2.TransformResourceOptions(
        depends_on=sorted(request.dependencies),
        protect=optional("protect"),
        ignore_changes=request.ignoreChanges,
        replace_on_changes=request.replaceOnChanges,
        version=request.version,
        aliases=[*({"urn": urn} for urn in request.aliasURNs), *request.aliases],
        provider=request.provider,
        custom_timeouts=optional("customTimeouts"),
        plugin_download_url=request.pluginDownloadURL,
        retain_on_delete=optional("retainOnDelete"),
        deleted_with=request.deletedWith,
        delete_before_replace=request.deleteBeforeReplace if request.deleteBeforeReplaceDefined else None,
        additional_secret_outputs=request.additionalSecretOutputs,
        providers=dict(request.providers),
        hooks=optional("hooks"),
        hide_diff=request.hideDiffs,
        replace_with=request.replace_with,
        replacement_trigger=optional("replacement_trigger"),
        **{"import": request.importId},
    )
