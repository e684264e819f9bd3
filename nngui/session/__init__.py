"""What is happening now: the training thread, background jobs, and the life of the current run.

There is no Qt here. Whoever shows a session drives this cycle, on one thread:

1. It calls a command, such as `Session.edit`, which changes the workspace and returns at once.
2. The session sends the training thread its new `Orders`, or starts a `Job`.
3. Those threads work, and leave their results to be picked up. They call nobody.
4. It calls `Session.poll` until the session is `idle`, which picks the results up.
5. The session tells its listener what has happened, as the typed events of `events.py`.
"""
