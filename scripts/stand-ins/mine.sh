#!/usr/bin/env bash
# The reader's own solver for the sample tasks.
exec "$RUNNER" solve --work 20000 --cores 1
