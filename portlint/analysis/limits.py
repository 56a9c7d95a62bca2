"""Every bound on the analysis.

Each but `work` depends on one question's own input, and never on what was asked before it. Past
one, a value is widened to an unknown or a wrapper reports its own line. Only `object_flow_units`
can drop a value.
"""


class Limits:
    call_depth = 8
    """Calls inside calls, for one value."""
    steps = 48
    """Nodes evaluated inside those calls. A wide value counts for more."""
    stack = 900
    """Questions that wait on each other, which the interpreter's own stack must hold."""
    options = 2048
    """The things that one expression may be."""
    variants = 8
    """Versions of one container, object or vague text, before they are pooled."""
    combinations = 64
    """Ways of taking one option from each of several values."""
    text_length = 4096
    """Characters in a text, and a sixteenth as many in an outside name."""
    nesting = 2
    """Containers in containers, and attributes that are stored from attributes."""
    members = 512
    """Members of one value that are searched for a tracked one."""
    namesakes = 16
    """Wrapping methods of one name that a call on an unknown receiver enters."""
    wrapper_calls = 12
    """Wrappers entered inside wrappers, from one call."""
    reach_of_a_detail = 3
    """Wrappers through which a caller is asked for what is not a finding's anchor."""
    reach_of_a_part = 4
    """Wrappers through which a caller is asked for an attribute or item of its argument."""
    flow_steps = 4000
    """Uses that one flow follows."""
    flow_steps_after_escape = 100
    """Uses that it goes on for once the value is unknown anyway."""
    flow_depth = 6
    """Containers and functions around a value that is followed."""
    flow_calls = 3
    """Calls inside calls whose arguments a flow remembers."""
    flow_units = 48
    """Units that one flow reads."""
    object_flow_units = 8
    """The same for an object. Past it, stores are found by name: see `flow.flows._is_likely`."""
    shared_stores = 16
    """Units that assign one attribute of a shared object, such as `app.state.cache`."""
    work = 2_000_000
    """Steps for a whole project, beside those for each unit. Past them, the run fails."""
    work_per_unit = 200
