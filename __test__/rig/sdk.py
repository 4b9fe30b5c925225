"""Plays prompts as the turns of one session, through DSH's Python SDK.

Usage: python sdk.py PROFILE PROMPT...
"""

import sys

from deepseek_harness import DeepSeekHarness

profile, *prompts = sys.argv[1:]
# The SDK's own limits, of 30 s for the start and 1 s for the end, are too short for a busy machine.
patience = {"initialize_timeout_seconds": 180, "shutdown_timeout_seconds": 30}
with DeepSeekHarness(profile=profile, **patience) as harness:
    session = harness.start_session()
    for prompt in prompts:
        print(session.run(prompt).final_response)
