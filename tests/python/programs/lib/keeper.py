"""A dynamic provider that is pickled by name, so that its text is the same under every version of Python."""

from pulumi import dynamic


class Keeper(dynamic.ResourceProvider):
    serialize_as_secret_always = False

    def __init__(self, kept):
        self.kept = kept


class Kept(dynamic.Resource):
    pass


def keep(name, kept):
    return Kept(Keeper(kept), name, {})
