"""The compiler driver. Every route to a compile ends here, and every decision about flags is here.

`dialects` reads the user's flags, and `plan` makes a `job` of them. `objects` runs its `passes` and
packs the results; what clang cannot do, it leaves to nvcc's front end. `hostlink` joins the device
code of a host program, and `nvcc` is the command line that puts all of this in nvcc's place.
"""
