import ferrule as pulumi


class Mocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        raise ValueError("broken on purpose")

    def call(self, args):
        return {}


pulumi.runtime.set_mocks(Mocks())


@pulumi.runtime.test
def check():
    return pulumi.CustomResource("lab:index:Thing", "victim", {}).id.apply(print)


check()
