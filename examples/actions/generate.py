#!/usr/bin/python3
"""generate.py DIVISOR OUTPUT: generate.c, with stock grpcio in place of libbisect."""

import os
import sys

import bisect_pb2  # type: ignore
import grpc  # type: ignore


def read_trial(path: str) -> dict[str, str]:
    try:
        with open(path, encoding="utf-8") as lines:
            return dict(line.rstrip("\n").split("=", 1) for line in lines)
    except FileNotFoundError:
        return {}


def append_line(path: str, line: str) -> None:
    """One write, so that the lines of parallel jobs do not mix."""
    with open(path, "ab", buffering=0) as file:
        file.write(f"{line}\n".encode())


def should_act(key: bytes, output: str) -> bool:
    trial_file = os.environ.get("BISECT_TRIAL_FILE", "")
    current = read_trial(trial_file)
    if not current.get("trial"):
        return True
    # bisectctl learns from this which file to have made again when the answer changes.
    append_line(trial_file + ".actions", f"{key.hex()} {os.fsencode(os.path.abspath(output)).hex()}")
    request = bisect_pb2.OpenPipelineRequest(
        trial=current["trial"], pipeline=bisect_pb2.Pipeline(key=key, source=key, compiler=b"generate")
    )
    # For HOST:PORT, use grpc.secure_channel with the files from bisectctl pki.
    with grpc.insecure_channel(current["server"]) as channel:
        call = channel.unary_unary("/bisect.v1.Bisect/ShouldAct")
        try:
            reply = call(request.SerializeToString(), timeout=60, wait_for_ready=True)
        except grpc.RpcError as error:
            # And from this that the failed build is no verdict.
            append_line(trial_file + ".faults", f"generate.py: {error.details()}")
            raise
    return bool(bisect_pb2.ShouldRunResponse.FromString(reply).run)


def main() -> None:
    divisor, output = int(sys.argv[1]), sys.argv[2]
    multiply = should_act(b"divide by %d" % divisor, output)
    with open(output, "w", encoding="utf-8") as file:
        print(f"x * {1023 // divisor + 1} >> 10" if multiply else f"x / {divisor}", file=file)


if __name__ == "__main__":
    main()
