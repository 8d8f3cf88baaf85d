"""Seeded scenarios that mix the features, and check the invariants. See docs/faults.md.

What varies:

- Tools: Approval, safety to repeat, a fee, the schema, and being denied, missing, wrongly called or
  failing.
- Middleware: Pauses, replacements, retries, fallbacks, deferrals and stops, before and after
  models, tools and nodes.
- Runs: An agent with attached and detached sub-agents, and a graph with branches, an interrupt and
  an agent; alone or in threads, trimmed, under a large or a tight budget.
- People: Approve, deny, give results, steer, cancel, kill, fork, retry, compact and exclude, also
  while a call is in flight.
- Time: In a quarter of the seeds: sleeps in tools and nodes, signals with repeated ids, delayed
  starts, approvals that expire or are edited, and hours that pass.
- Queues: In half of those: an hourly schedule that is set again, priorities, and limits that
  change.
- Trouble: A crash before or after any commit or inside a call, a caller that stops, a provider that
  fails or refuses an image.

What is checked, by invariant:

- Gated: As each effect begins: it was not refused, is not hidden, and has an approval under today's
  schema if it needs one. A wrong kind of answer, or a late one, is refused. An edit is what runs.
- Durable: As each effect begins: its intent is stored, its result is not, and an unsafe tool
  repeats only with leave. No sleep starts over or ends early, no signal reaches two calls, and each
  tick starts one run.
- True: No model gets a call without its result. Each state that a node saw is its checkpoint. With
  no compaction, `runs.request` gives every request that was sent, and with no deploy either, every
  run replays. `stats` agrees with the listings.
- Counted: The runs' costs, the totals and the budget agree, no hold is left, and estimates are near
  what was produced.
- Live: Once every question is answered, every run ends, none by an error of ours or by another
  run's image. No worker passes a queue's limit.
- Secret: A credential in prompts, results and errors is in no row or head.
- Evident: `verify` passes, and `rebuild` changes nothing.

To add a feature, give `world.py` an action for it or `versions.py` a setting, and `watch.py` or
`checks.py` its check.
"""
