"""Building text."""

from lab import Thing, show
from pulumi import Output

a = Thing("a", port=80, host="h")
show("concat", Output.concat("https://", a.host, "/", Output.secret("t")))
show("positional", Output.format("{}:{}", a.host, a.port))
show("named", Output.format("{host}/{id}", host=a.host, id=a.id))
show("mixed", Output.format(Output.from_input("{0}-{n}"), None, n=[a.port]))
show("bare", Output.format("{{}}"))
Thing("mistake", name=f"logs-{a.id}")
