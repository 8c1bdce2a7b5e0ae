"""For each kind of event: read the state, follow the plan, and post the effects."""
