"""One run of a program: the core's runtime, the scheduler, the settings and the registrations."""
