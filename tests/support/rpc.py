"""The official protocol descriptors, and gRPC servers and clients made from them."""

import importlib
import importlib.metadata
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
from google._upb._message import SetAllowOversizeProtos
from google.protobuf.message_factory import GetMessageClass
from google.rpc.status_pb2 import Status

# Each level of a nested value is three protobuf levels, and the default stops at 100.
SetAllowOversizeProtos(True)

# Loaded under a name of our own, because `import pulumi` is Ferrule in a process that imported `ferrule`.
_package = sys.modules["official_proto"] = types.ModuleType("official_proto")
_package.__path__ = [str(importlib.metadata.distribution("pulumi").locate_file("pulumi/runtime/proto"))]

alias_pb2, callback_pb2, engine_pb2, language_pb2, provider_pb2, resource_pb2 = (
    importlib.import_module(f"official_proto.{name}_pb2")
    for name in ("alias", "callback", "engine", "language", "provider", "resource")
)

CALLBACKS = callback_pb2.DESCRIPTOR.services_by_name["Callbacks"]
ENGINE = engine_pb2.DESCRIPTOR.services_by_name["Engine"]
LANGUAGE = language_pb2.DESCRIPTOR.services_by_name["LanguageRuntime"]
MONITOR = resource_pb2.DESCRIPTOR.services_by_name["ResourceMonitor"]
PROVIDER = provider_pb2.DESCRIPTOR.services_by_name["ResourceProvider"]

_OPTIONS = [
    ("grpc.max_receive_message_length", 400 << 20),
    ("grpc.max_send_message_length", 400 << 20),
    ("grpc.enable_http_proxy", 0),
    ("grpc.so_reuseport", 0),
    ("grpc.server.max_pending_requests", 1 << 20),
    ("grpc.server.max_pending_requests_hard_limit", 1 << 20),
    ("grpc.server_max_unrequested_time_in_server", 3600),
]


class Refusal(Exception):
    """Raised by a handler to answer with a gRPC status."""

    def __init__(self, message, code=grpc.StatusCode.UNKNOWN, detail=None):
        super().__init__(message)
        self.code, self.detail = code, detail

    def send(self, context):
        if self.detail:
            status = Status(code=self.code.value[0], message=str(self))
            status.details.add().Pack(self.detail)
            context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        context.abort(self.code, str(self))


class Server:
    """Serves on loopback each method of `services` that a subclass defines under its protocol name.

    A handler takes the request and returns the response, or its fields as a dict.
    """

    services = ()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(256)
        handlers = [
            grpc.method_handlers_generic_handler(
                service.full_name,
                {m.name: self._handler(m) for m in service.methods if self.serves(m.name)},
            )
            for service in self.services
        ]
        self._server = grpc.server(self._pool, handlers, options=_OPTIONS)
        self.port = self._server.add_insecure_port("127.0.0.1:0")
        self.address = f"127.0.0.1:{self.port}"
        self._server.start()
        return self

    def __exit__(self, *_):
        self.stop().wait()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def stop(self):
        """Drops every connection at once."""
        return self._server.stop(None)

    def serves(self, method):
        return hasattr(self, method)

    def dispatch(self, method, request, context):
        return getattr(self, method)(request)

    def _handler(self, method):
        response = GetMessageClass(method.output_type)

        def handle(request, context):
            try:
                answer = self.dispatch(method.name, request, context)
                return answer if isinstance(answer, response) else response(**(answer or {}))
            except Refusal as refusal:
                refusal.send(context)

        return grpc.unary_unary_rpc_method_handler(
            handle, GetMessageClass(method.input_type).FromString, response.SerializeToString
        )


class Client:
    """`with Client(MONITOR, address) as monitor: monitor.RegisterResource(type=..., name=...)`."""

    def __init__(self, service, address):
        self._service = service
        self._channel = grpc.insecure_channel(address, _OPTIONS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._channel.close()

    def __getattr__(self, name):
        return partial(self._call, self._service.methods_by_name[name])

    def _call(self, method, message=None, /, **fields):
        request = GetMessageClass(method.input_type)
        send = self._channel.unary_unary(
            f"/{self._service.full_name}/{method.name}",
            request.SerializeToString,
            GetMessageClass(method.output_type).FromString,
        )
        return send(request(**fields) if message is None else message)
