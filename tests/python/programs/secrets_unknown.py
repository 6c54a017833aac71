"""Secrets whose value a preview doesn't know."""

from lab import Thing, show
from pulumi import Output

source = Thing("source")
Thing("thing", top=Output.secret(source.id), inner=[Output.secret(source.id).apply(str.upper)])
show("through", source.id.apply(Output.secret))
