// A child process that has nothing to do with Pulumi.
