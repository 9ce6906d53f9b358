"""Runs Pi with a person at it, who picks one option of each question, and prints the questions.

Usage: person.py OPTION_NUMBER PI_COMMAND... -p PROMPT
"""

import json
import subprocess
import sys

if __name__ == "__main__":
    _, choice, *command, _, prompt = sys.argv
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--mode", "rpc"], **pipes) as pi:
        print(json.dumps({"type": "prompt", "message": prompt}), file=pi.stdin, flush=True)
        for event in map(json.loads, pi.stdout):
            if event.get("method") == "select":
                print(json.dumps(event))
                answer = {"id": event["id"], "value": event["options"][int(choice)]}
                answer["type"] = "extension_ui_response"
                print(json.dumps(answer), file=pi.stdin, flush=True)
            elif event["type"] == "agent_end":
                pi.stdin.close()
